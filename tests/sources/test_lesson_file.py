import copy
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from excelnn.errors import ExcelnnError
from excelnn.resources import TEMPLATES
from excelnn.sources.lesson_file import read_lesson
from tests.sources.tools import score

ROOT = Path(__file__).parents[2]
LESSON = """
[model]
input = [2]
loss = "cross_entropy"
layers = [{ type = "dense", units = 3 }, { type = "dense", units = 2, activation = "softmax" }]
[train]
epochs = 2
[data]
x = [[0, 1], [2, 1], [7, 1]]
y = [0, 1, 1]
"""
BINARY = {'2, activation = "softmax"': '1, activation = "sigmoid"', '"cross_': '"binary_cross_'}
AMOUNT = {'2, activation = "softmax"': "1", "cross_entropy": "mse"}
DRAWN = {"input = [2]": "input = [2, 3, 1]", "layers = [": 'layers = [{ type = "flatten" }, '}
X, Y = "x = [[0, 1], [2, 1], [7, 1]]", "y = [0, 1, 1]"


@pytest.fixture
def read(tmp_path):
    def read(changes=None, more="", **options):
        text = LESSON
        for old, new in (changes or {}).items():
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "mine.toml").write_text(text + more, encoding="utf-8")
        return read_lesson(tmp_path / "mine.toml", **options)

    return read


@pytest.mark.parametrize("path", sorted((ROOT / "tests/cases").glob("*.toml")), ids=lambda path: path.stem)
def test_cases_keep_their_numbers(path):
    lesson, raw = read_lesson(path), tomllib.loads(path.read_text())
    assert lesson.data.samples.x.tolist() == raw["data"]["x"]
    for layer, parts in raw["weights"].items():
        for part, values in parts.items():
            assert lesson.weights[f"{layer}.{part}"].tolist() == values


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("[sheets]\nomitt = []", "sheets.omitt is not a key here. Did you mean omit?"),
        ("[sheets]\nepochs = 3", "sheets.epochs is not a key here. Move it under [train]."),
        ("[pad]\nthiken = 0", "pad.thiken is not a key here. Did you mean thicken?"),
        ("decimals = 2", "data.decimals is not a key here. Move it under [sheets]."),
    ],
)
def test_a_stray_key_is_named_in_every_section(read, more, message):
    with pytest.raises(ExcelnnError, match=re.escape(message)):
        read(more=more)


def test_the_starter_and_the_manuals_examples_learn(tmp_path):
    manual = (ROOT / "docs/lesson-file.md").read_text(encoding="utf-8")
    examples = [text for text in re.findall(r"```toml\n(title.*?)```", manual, re.S) if "[train]" in text]
    examples = [text for text in examples if "half_squared_error" not in text]  # which takes only two steps
    assert len(examples) == 2
    for text in [(TEMPLATES / "new-lesson.toml").read_text(encoding="utf-8"), *examples]:
        (tmp_path / "a.toml").write_text(text, encoding="utf-8")
        assert score(read_lesson(tmp_path / "a.toml")) == 1


def test_inline_data_loads_no_reader_of_files():
    code = (
        "import sys, pathlib; from excelnn.sources.lesson_file import read_lesson;"
        "read_lesson(pathlib.Path(sys.argv[1]));"
        "print({'PIL', 'openpyxl', 'tomlkit', 'chardet'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code, TEMPLATES / "new-lesson.toml"], capture_output=True)
    assert run.stdout.strip() == b"set()"


def test_a_byte_order_mark_and_capitals_are_accepted(read):
    lesson = read(
        {"\n[model]": "\ufeff[model]", '"softmax"': '"SoftMax"', "epochs = 2": 'optimizer = "Adam"'}
    )
    assert (lesson.title, lesson.model.last_activation) == ("mine", "softmax")
    assert lesson.train.learning_rate == 0.001


def test_weights_that_are_not_given_come_from_the_seed(read):
    lesson = read({"[model]": "seed = 5\n[model]"}, "[weights.dense2]\nbias = [1, 2]")
    assert lesson.weights["dense2.bias"].tolist() == [1, 2]
    assert (lesson.weights["dense2.kernel"] == lesson.model.draw_weights(5)["dense2.kernel"]).all()


@pytest.mark.parametrize(
    ("model", "written", "y"),
    [
        ({}, "[[1, 0], [0, 1], [0, 1]]", [0, 1, 1]),
        ({}, "[[0.5, 0.5], [0, 1], [0, 1]]", [[0.5, 0.5], [0, 1], [0, 1]]),
        ({}, '["dog", "cat", " Dog"]', [1, 0, 1]),
        ({}, '["dog", "cat", "dog"]\nclasses = ["Dog", "Cat"]', [0, 1, 0]),
        ({}, '[1, 1, 1]\nclasses = ["1", "2"]', [1, 1, 1]),
        (BINARY, "[[0], [1], [1]]", [0, 1, 1]),
        (BINARY, '["no", "yes", "no"]', [0, 1, 0]),
        (BINARY, "[0, 0.5, 1]", [[0], [0.5], [1]]),
        (AMOUNT, "[0, 1, 1]", [[0], [1], [1]]),
        ({"softmax": "sigmoid", "cross_entropy": "mse"}, "[0, 1, 1]", [[1, 0], [0, 1], [0, 1]]),
    ],
)
def test_answers(read, model, written, y):
    assert read(model | {Y: f"y = {written}"}).data.samples.y.tolist() == y


@pytest.mark.parametrize(
    "drawing",
    ['"""\n  .#5\n  #..\n  """', '"""\n . # 5\n # . .\n"""', '[".#5", "#.."]', '"""\n #5\n#\n"""'],
)
def test_drawn_pictures(read, drawing):
    lesson = read(DRAWN | {X: f"pictures = [{drawing}]", Y: "y = [0]"})
    assert lesson.data.samples.x[0, :, :, 0].tolist() == [[0, 1, 0.5], [1, 0, 0]]


def test_scaling_comes_from_the_training_rows_alone(read):
    data = read(more='held_out = 1\nscale = "standard"').data
    assert data.held_out.x.tolist() == [[7, 1]]
    assert (data.scaling.offset.tolist(), data.scaling.spread.tolist()) == ([1, 1], [1, 1])


def test_the_command_line_replaces_the_data(read, tmp_path):
    (tmp_path / "t.csv").write_text("kind,a,b\nx,1,2\ny,3,5\n")
    data = read(more="held_out = 2", data=tmp_path / "t.csv", target="kind", scale="4").data
    assert (data.features, data.classes, data.held_out) == (("a", "b"), ("x", "y"), None)
    assert data.scaling.spread.tolist() == [4, 4]


def test_a_file_can_keep_its_order_and_given_kernels_get_it_unscaled(read, tmp_path):
    (tmp_path / "t.csv").write_text("a,b,label\n" + "".join(f"{n * n},2,{n % 2}\n" for n in range(9)))
    from_file = {X: 'path = "t.csv"', Y: "shuffle = false\nheld_out = 2\n"}
    assert read(from_file).data.held_out.x[:, 0].tolist() == [49, 64]
    assert read(from_file).data.scaling
    assert not read(from_file, f"[weights.dense1]\nkernel = {np.ones((2, 3)).tolist()}").data.scaling


@pytest.mark.parametrize(
    ("changes", "more", "words"),
    [
        ({"units = 3": "unit = 3"}, "", r"model.layers\[0\].unit .*Did you mean units"),
        ({"units = 3": "units = 0"}, "", r"model.layers\[0\].units .*whole number from 1"),
        ({", units = 3": ""}, "", r"model.layers\[0\].units .*is missing"),
        ({'"dense", units = 3': '"MaxPooling2D"'}, "", "Did you mean max_pool"),
        ({'"cross_': '"categorical_cross'}, "", "model.loss .*Did you mean"),
        ({'loss = "cross_entropy"': ""}, "", 'Add loss = "cross_entropy"'),
        ({"[train]": ""}, "", r"model.epochs .*under \[train\]"),
        ({"epochs = 2": "learning_rate = 0,5"}, "", "line 7.*decimals a point"),
        ({"epochs = 2": "learning_rate = nan"}, "", "train.learning_rate is nan"),
        ({"[7, 1]": "[7, 1e300]"}, "", r"data.x\[2\]\[1\]"),
        ({"[7, 1]": f"[7, {'9' * 5000}]"}, "", "thousands of digits"),
        ({"[7, 1]": "[" * 5000 + "]" * 5000}, "", "brackets"),
        ({"[7, 1]": "[7]"}, "", r"data.x\[2\] .*length 1.*length 2"),
        ({"[7, 1]": "[7, true]"}, "", "is true. Give a number"),
        ({"input = [2]": "input = [3]"}, "", r"data.x .*model.input is \[3\]"),
        ({Y: "y = [0, 1, 2]"}, "", r"data.y\[2\] .*0 to 1"),
        ({Y: "y = [0, 1]"}, "", "data.y has length 2"),
        ({Y: "y = [[1, 1], [0, 1], [0, 1]]"}, "", r"data.y\[0\] .*add up to 2"),
        ({Y: 'y = ["cat", "dgo", "cat"]'}, 'classes = ["cat", "dog"]', "Did you mean dog"),
        ({Y: ""}, "", "data.y is missing"),
        (BINARY | {Y: "y = [0, 1, 2]"}, "", "outside 0 to 1"),
        (DRAWN | {X: 'pictures = [".#.\\n.o."]'}, "", '"o" in row 2'),
        ({}, 'classes = ["a"]', "data.classes has length 1"),
        ({}, "held_out = 3", "none to train on"),
        ({}, "scale = 0", "divides by 0"),
        ({}, "scale = { ofset = 1 }", "Did you mean offset"),
        ({}, 'path = "t.csv"', "Keep one"),
        ({}, "[weights.dense1]\nkernel = [[1, 2], [3, 4], [5, 6]]", "needs 2×3.*Swap"),
        ({}, "[weights.dense]\nbias = [1]", "Did you mean dense"),
        ({}, '[notes]\ntrainig = "a"', "Did you mean training"),
        ({}, f'[notes]\nstart = "{"a" * 601}"', "notes.start .*600"),
        ({}, '[notes]\nstart = "\\beta"', "control character"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_refusals_name_the_file_the_key_and_the_remedy(read, changes, more, words):
    with pytest.raises(ExcelnnError, match=f"mine.toml: .*{words}"):
        read(changes, more)


def places(value, above=()):
    steps = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for step in steps:
        yield (*above, step)
        yield from places(value[step], (*above, step))


WHOLE = tomllib.loads((TEMPLATES / "new-lesson.toml").read_text(encoding="utf-8"))
WHOLE["data"] |= {"scale": {"offset": 1, "spread": [2]}, "held_out": 1}
WHOLE["weights"] = {"dense1": {"bias": [0, 1]}}
WHOLE["model"]["layers"][0] |= {"padding": [[0, 0], [0, 0]], "strides": [1, 1]}
KEYS = st.sampled_from(["type", "x", "path", "name", "kernel", "dense", "input", "target", "odd"])
JUNK = st.recursive(
    st.sampled_from([0, 1, -1, 2, 10**14, 10**30, 0.5, 1e-320, True, "", "dense", "same", "{0}"])
    | st.dates(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.sampled_from(list(places(WHOLE))), st.none() | JUNK)
def test_any_change_gives_a_lesson_or_a_plain_message(tmp_path_factory, place, junk):
    document = holder = copy.deepcopy(WHOLE)
    for step in place[:-1]:
        holder = holder[step]
    if junk is None:
        del holder[place[-1]]
    else:
        holder[place[-1]] = junk
    path = tmp_path_factory.getbasetemp() / "changed.toml"
    path.write_text(tomlkit.dumps(document), encoding="utf-8")
    try:
        lesson = read_lesson(path)
    except ExcelnnError as error:
        assert not re.search("Input should|pydantic|function-", str(error))
    else:
        assert lesson.data.samples.x.shape[1:] == lesson.model.input
