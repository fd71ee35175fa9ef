"""PyTorch models: live, and through both of its ONNX exporters."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from excelnn.errors import ExcelnnError
from excelnn.sources.models import lesson_from_model
from tests import needs
from tests.models import checks
from tests.strategies import Dice

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::FutureWarning", "ignore::UserWarning"
)
FORMS = ("live", "older exporter", "dynamo")


@pytest.fixture(scope="module")
def torch():
    return needs.module("torch")


def read(torch, model, shape, form, folder, *, dynamic=False):
    if form == "live":
        return lesson_from_model(model, input_shape=shape)
    options = {"dynamic_shapes": ({0: "n"},)} if form == "dynamo" else {"dynamic_axes": {"x": {0: "n"}}}
    torch.onnx.export(
        model.eval(),
        (torch.zeros(2 if dynamic else 1, *shape),),
        folder / "model.onnx",
        dynamo=form == "dynamo",
        input_names=["x"],
        verbose=False,
        **(options if dynamic else {}),
    )
    return lesson_from_model(folder / "model.onnx")


def assert_comes_through(torch, model, shape, forms, folder, **options):
    """The outputs, and the gradient that has come back through every layer. Returns the last lesson."""
    random = np.random.default_rng(0)
    for name, tensor in model.eval().state_dict().items():
        tensor.copy_(torch.tensor(random.uniform(0.3 if "var" in name else -0.8, 0.8, tensor.shape)))
    x = torch.tensor(random.uniform(-1, 1, (3, *shape)), dtype=torch.float32, requires_grad=True)
    output = model(x)
    ours_x, expected = (checks.channels_last(each.detach().numpy()) for each in (x, output))
    for form in forms:
        lesson = read(torch, model, shape, form, folder, **options)
        checks.assert_same_outputs(lesson, ours_x, expected, 1e-4)
        if "model_softmax_added" in checks.keys(lesson):
            loss = -output.log_softmax(1)[:, 0].sum()
            gradient = checks.channels_last(torch.autograd.grad(loss, x, retain_graph=True)[0].numpy())
            back = checks.blocks(lesson, ours_x)[f"{lesson.model.layers[0].name}.back"]
            back = back / (lesson.data.scaling.spread if lesson.data.scaling else 1)
            np.testing.assert_allclose(back.reshape(gradient.shape), gradient, rtol=1e-3, atol=1e-4)
    return lesson


def random_chain(torch, dice, shape):
    nn, model = torch.nn, torch.nn.Sequential()

    def now():
        return model.eval()(torch.zeros(1, *shape)).shape[1:]

    def size():
        return tuple(dice.between(1, min(3, side)) for side in now()[1:])

    def anywhere(norm):
        # The older exporter cannot size a flat, open batch unless the norm has weights.
        return dice.pick(
            *(norm(now()[0], affine=affine) for affine in (True, True, norm is nn.BatchNorm1d)),
            *(nn.ReLU(), nn.LeakyReLU(), nn.Tanh(), nn.Sigmoid(), nn.Softmax(1), nn.Dropout(), nn.Identity()),
        )

    for _ in range(dice.between(1, 6)):
        match dice.between(0, 5):
            case 0 | 1:
                if dice.flip(0.3):
                    model.append(nn.ZeroPad2d((1, 0, 2, 1)))
                padding = dice.pick(0, 1, (2, 0), "same")
                strides = 1 if padding == "same" else dice.pick(1, 2, (1, 2))
                model.append(
                    nn.Conv2d(now()[0], dice.between(1, 3), size(), strides, padding, bias=dice.flip())
                )
            case 2:
                kind = dice.pick(nn.MaxPool2d, nn.AvgPool2d)
                model.append(dice.pick(kind(size(), size()), kind(2, ceil_mode=True), nn.MaxPool2d(3, 1, 1)))
            case _:
                model.append(anywhere(nn.BatchNorm2d))
    model.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten()] if dice.flip(0.3) else [nn.Flatten()])
    for _ in range(dice.between(1, 2)):
        model.append(anywhere(nn.BatchNorm1d))
        model.append(nn.Linear(now()[0], dice.between(2, 4), bias=dice.flip()))
    return model


@pytest.mark.parametrize(
    ("forms", "examples"), [(FORMS[:2], 60), (FORMS[2:], 4)], ids=["live and older", "dynamo"]
)
def test_random_chains(torch, tmp_path, forms, examples):
    @settings(max_examples=examples)
    @given(st.integers(0, 2**32 - 1))
    def check(seed):
        dice = Dice(seed)
        shape = (dice.between(1, 3), dice.between(5, 7), dice.between(5, 7))
        assert_comes_through(
            torch, random_chain(torch, dice, shape), shape, forms, tmp_path, dynamic=dice.flip()
        )

    check()


def test_flatten_order_of_a_map_with_two_channels(torch, tmp_path):
    nn = torch.nn
    model = nn.Sequential(
        nn.Conv2d(1, 2, 2), nn.ReLU(), nn.Flatten(), nn.Linear(2 * 2 * 3, 40), nn.Linear(40, 3)
    )
    lesson = assert_comes_through(torch, model, (1, 3, 4), FORMS, tmp_path)
    assert [layer.type for layer in lesson.model.layers] == ["conv2d", "flatten", "dense", "dense"]

    weights = tmp_path / "model.onnx.data"
    weights.write_bytes(weights.read_bytes()[:-8])
    with pytest.raises(ExcelnnError, match=r"model\.onnx\.data.*cut short"):
        lesson_from_model(tmp_path / "model.onnx")
    weights.unlink()
    with pytest.raises(ExcelnnError, match=r"second file, model\.onnx\.data, which is missing"):
        lesson_from_model(tmp_path / "model.onnx")


def test_a_module_with_its_own_forward_comes_through_onnx(torch, tmp_path):
    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.conv, self.dense = torch.nn.Conv2d(1, 3, 3), torch.nn.Linear(12, 4)

        def forward(self, x):
            x = self.conv((x.view(-1, 1, 6, 6) - 0.1307) / 0.3081)
            x = torch.nn.functional.max_pool2d(x, 2).relu()
            return self.dense(x.view(x.size(0), -1)).log_softmax(1)

    lesson = assert_comes_through(torch, Net(), (36,), FORMS[1:], tmp_path, dynamic=True)
    assert (lesson.model.input, lesson.model.loss) == ((6, 6, 1), "cross_entropy")
    with pytest.raises(ExcelnnError, match=r"Net.*export the model to ONNX"):
        lesson_from_model(Net(), input_shape=(36,))


def test_an_export_with_no_batch(torch, tmp_path):
    model, x = torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.Softmax(0)), torch.rand(3)
    torch.onnx.export(model, (x,), tmp_path / "model.onnx", dynamo=False)
    checks.assert_same_outputs(lesson_from_model(tmp_path / "model.onnx"), x[None], model(x).detach())


def test_input_shape_is_inferred_only_where_it_is_certain(torch):
    nn = torch.nn
    assert lesson_from_model(nn.Linear(3, 2)).model.input == (3,)
    assert lesson_from_model(nn.Sequential(nn.Flatten(), nn.Linear(784, 10))).model.input == (28, 28, 1)
    convolutional = nn.Sequential(nn.Conv2d(1, 1, 2), nn.Flatten(), nn.Linear(4, 2))
    with pytest.raises(ExcelnnError, match=r"input_shape=\(1, 28, 28\)"):
        lesson_from_model(convolutional)
    with pytest.raises(ExcelnnError, match=r"2 \(Linear\) gets an input of 9"):
        lesson_from_model(convolutional, input_shape=(1, 4, 4))


REFUSED = {
    "dilation": lambda nn: [nn.Conv2d(2, 2, 2, dilation=2)],
    "group": lambda nn: [nn.Conv2d(2, 2, 2, groups=2)],
    "reflect": lambda nn: [nn.Conv2d(2, 2, 3, padding=1, padding_mode="reflect")],
    "count_include_pad": lambda nn: [nn.AvgPool2d(3, 1, 1)],
    r"padding = \(\(1, 1\), \(1, 1\)\)": lambda nn: [nn.MaxPool2d(3, 2, 1)],
    "value = 1": lambda nn: [nn.ConstantPad2d(1, 1.0), nn.Conv2d(2, 2, 2)],
    "(?i)elu": lambda nn: [nn.ELU()],
    "follows a log softmax": lambda nn: [nn.LogSoftmax(1), nn.Conv2d(2, 2, 2)],
    "axis = 0": lambda nn: [nn.Softmax(0)],
}


@pytest.mark.parametrize("form", FORMS[:2])
@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_layer_or_option(torch, tmp_path, form, message):
    with pytest.raises(ExcelnnError, match=message):
        read(torch, torch.nn.Sequential(*REFUSED[message](torch.nn)), (2, 6, 6), form, tmp_path)


def test_what_only_a_live_model_can_hide(torch):
    nn = torch.nn
    hooked, shared, broken = nn.Linear(2, 2), nn.Linear(2, 2), nn.Linear(2, 2)
    hooked.register_forward_hook(lambda module, x, output: -output)
    nn.init.constant_(broken.bias, torch.nan)
    for message, modules in {"hooks": [hooked], "more than once": [shared, shared], "NaN": [broken]}.items():
        with pytest.raises(ExcelnnError, match=message):
            lesson_from_model(nn.Sequential(*modules))
