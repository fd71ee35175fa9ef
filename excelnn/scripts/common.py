"""What the Keras and the PyTorch script share: the comparison, and the numbers at the end.

A user's text enters a script only through `ascii()`, as a string literal.
"""

import textwrap
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, starmap

import numpy as np

from excelnn.lesson import Lesson
from excelnn.maths.blocks import Floats
from excelnn.maths.code import Code, in_turn
from excelnn.maths.schedule import batch_starts
from excelnn.maths.stage import Stage
from excelnn.snapshot import Snapshot

_COMPARE = """\
def compare(results, shown=40):
    print(*[f"{{label}}: {{text}}" for label, text in ABOUT.items()], sep="\\n")
    for name, theirs in results.items():
        print(f"\\n{{name}}\\n{{'':16}}{{'{framework}':>22}}{{'workbook':>22}}")
        for place in list(np.ndindex(theirs.shape))[:shown]:
            print(f"{{list(place)!s:16}}{{theirs[place]:22.15f}}{{WORKBOOK[name][place]:22.15f}}")
        if theirs.size > shown:
            print(f"... and {{theirs.size - shown}} more")
    difference = np.max([np.abs(results[name] - WORKBOOK[name]).max() for name in WORKBOOK])
    print(f"\\nLargest difference: {{difference:.1e}}")"""

_MAIN = """\
if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # for consoles that cannot show every name
    compare(run())
"""


def _fits(snapshot: Snapshot) -> Iterator[tuple[str, int]]:
    """The live steps in as few calls of `fit` as possible, usually one: the slice and the epochs of each."""
    schedule = snapshot.lesson.schedule
    passes: list[range] = []
    for batch in (range(each[0], each[-1] + 1) for each in snapshot.batches):
        if passes and passes[-1].stop == batch.start and len(passes[-1]) % schedule.batch_size == 0:
            passes[-1] = range(passes[-1].start, batch.stop)
        else:
            passes.append(batch)
    for rows, repeats in groupby(passes):
        yield "" if len(rows) == schedule.samples else f"[{rows.start}:{rows.stop}]", len(list(repeats))


def _orders(snapshot: Snapshot) -> list[list[int]]:
    """The samples of each live epoch, of which the first may have begun already."""
    left, found = len(snapshot.lesson.data.samples), []
    every = [sample for batch in snapshot.batches for sample in batch]
    for end in range(len(every), 0, -left):
        found.append(every[max(end - left, 0) : end])
    return found[::-1]


def training_lines(snapshot: Snapshot, fit: Callable[[str, int], str]) -> list[str]:
    """With the workbook's own dice and orders."""
    if snapshot.lesson.schedule.shuffles:
        lines = ["for order in ORDERS:", f"    {fit('[order]', 1)}"]
    else:
        lines = list(starmap(fit, _fits(snapshot)))
    if snapshot.dice:
        steps = "zip(*(np.split(dice, STEP_STARTS) for dice in DICE.values()))"
        lines.insert(0, f"THROWS[:] = [dice for step in {steps} for dice in step]")
    return lines


def from_logits(snapshot: Snapshot) -> bool:
    """Cross-entropy is taken from the scores, since frameworks clip or round probabilities."""
    return bool(snapshot.batches and snapshot.lesson.network.scoring.activation)


def layer_list(snapshot: Snapshot, written: Callable[[Stage], Code]) -> Code:
    """A line for each layer. The last has no activation if the loss applies it."""
    *stages, last = snapshot.lesson.model.stages
    remark = ""
    if from_logits(snapshot):
        last = Stage(last.layer.model_copy(update={"activation": "linear"}), last.input)
        remark = (
            f"\n    # The last {snapshot.lesson.model.last_activation} is inside the loss, for exactness."
        )
    code = in_turn(map(written, [*stages, last]), ",\n    ")
    return Code(f"    {code.text},{remark}", code.helpers)


def inputs(lesson: Lesson) -> str:
    return "(SAMPLES - OFFSET) / SPREAD" if lesson.data.scaling else "SAMPLES"


def targets(lesson: Lesson) -> str:
    if not lesson.network.labelled:
        return "(TARGETS - TARGET_OFFSET) / TARGET_SPREAD" if lesson.data.target_scaling else "TARGETS"
    outputs = lesson.model.outputs
    return f"np.eye({outputs})[LABELS.astype(int)]" if outputs > 1 else "LABELS[..., None]"


def remembered(snapshot: Snapshot) -> dict[str, dict[str, Floats]]:
    """The optimizer's state for each weight, by what it keeps; nothing if it starts afresh."""
    if not (snapshot.first_step or any(map(np.any, snapshot.memory.values()))):
        return {}
    optimizer = snapshot.lesson.network.optimizer
    return {
        kind: {weight.name: snapshot.memory[own[kind].name] for weight, own in optimizer.working.items()}
        for kind in optimizer.memory
    }


def whole_script(
    snapshot: Snapshot, framework: str, imports: str, run: list[str], helpers: Iterable[str]
) -> str:
    job = f"Train an excelnn workbook's network in {framework}, and compare the weights"
    if not snapshot.batches:
        job = f"Run an excelnn workbook's network in {framework}, and compare the outputs"
    parts = [
        f'"""{job}."""\n\n{imports}',
        "def run():\n" + textwrap.indent("\n".join(run), "    "),
        *helpers,
        _COMPARE.format(framework=framework),
        "# The workbook's numbers, in Keras's layouts: a picture is rows, columns, channels.\n"
        + "\n".join(_numbers(snapshot)),
        _MAIN,
    ]
    return "\n\n\n".join(parts)


def _numbers(snapshot: Snapshot) -> list[str]:
    lesson, data = snapshot.lesson, snapshot.lesson.data
    about = {"Lesson": lesson.title, "Features": list(data.features), "Words": list(data.vocabulary)}
    about["Classes"] = [] if data.predicts_words else list(data.classes)
    arrays = {"SAMPLES": data.samples.x}
    if snapshot.batches and data.samples.y is not None:
        arrays["LABELS" if lesson.network.labelled else "TARGETS"] = data.samples.y
    if data.scaling:
        arrays |= {"OFFSET": data.scaling.offset, "SPREAD": data.scaling.spread}
    if data.target_scaling:
        arrays |= {"TARGET_OFFSET": data.target_scaling.offset, "TARGET_SPREAD": data.target_scaling.spread}
    start = {name: lesson.weights[name] for name in lesson.model.weight_shapes}
    lines = [f"ABOUT = { {label: text for label, text in about.items() if text or label == 'Lesson'}!a}"]
    lines += [f"{name} = {_literal(array)}" for name, array in arrays.items()]
    memory = {f"START_{kind.upper()}": arrays for kind, arrays in remembered(snapshot).items()}
    if snapshot.batches and lesson.network.frozen:
        lines.append(f"FROZEN = {[weight.name for weight in lesson.network.frozen]!a}")
    if lesson.schedule.shuffles:
        lines.append("ORDERS = [\n" + "".join(f"{_wrapped(order)},\n" for order in _orders(snapshot)) + "]")
    if snapshot.dice:
        starts = batch_starts(snapshot.batches)[1:-1].tolist()
        lines += ["THROWS = []  # still to be used", f"STEP_STARTS = {_wrapped(starts).lstrip()}"]
        memory["DICE"] = snapshot.dice
    for name, group in {"START": start, **memory, "WORKBOOK": snapshot.results}.items():
        entries = "".join(f"{key!a}: {_literal(array)},\n" for key, array in group.items())
        lines.append(f"{name} = {{\n{textwrap.indent(entries, '    ')}}}")
    return lines


def _wrapped(numbers: list[int]) -> str:
    return textwrap.fill(str(numbers), 100, initial_indent="    ", subsequent_indent="     ")


def _literal(array: Floats) -> str:
    """A line for each sample, or each row of a kernel, with every digit kept."""
    rows = array.reshape(len(array) if array.ndim > 1 else 1, -1).tolist()
    texts = [", ".join(repr(number).removesuffix(".0") for number in row) + "," for row in rows]
    lines = [line for text in texts for line in textwrap.wrap(text, 100, break_on_hyphens=False)]
    reshape = f".reshape{array.shape}" if array.ndim > 1 else ""
    if len(lines) == 1:
        return f"np.array([{lines[0].rstrip(',')}], float){reshape}"
    return "np.array([\n" + "".join(f"    {line}\n" for line in lines) + f"], float){reshape}"
