"""The two live lines at the top of a page: which step this is, and what has gone wrong."""

from functools import reduce

from excelnn.workbook.scene import Scene
from excelnn.xlsx.live import AND, IF, ISERROR, OR, Live, function, join, live


def status(scene: Scene) -> Live:
    history, say = scene.history, scene.say
    line = say(
        "status.picture" if scene.names.pictures else "status.row",
        number=scene.sample + (history.held.start + 1),
    )
    if scene.network.classifies and scene.lesson.data.samples.y is not None:
        line = join(line, " (", scene.class_name(scene.canvas.pages[0].cell(scene.network.truth)), ")")
    if scene.trains:
        epoch = (scene.step - 1) // history.schedule.per_epoch + 1
        line = join(say("status.step", step=scene.step, steps=history.steps, epoch=epoch), " · ", line)
    return scene.work(line)


def warning(scene: Scene) -> Live:
    """The first thing that is wrong, or nothing."""
    say, (first, last) = scene.say, scene.step_range
    counts = [function("COUNT", count, cells) for cells, count in scene.canvas.typed]
    expected = sum(count for _, count in scene.canvas.typed)
    faults = [
        (
            IF(scene.choices["step"].equals(scene.step), 0, 1) > 0,
            say("warning.step", first=first, last=last, step=scene.step),
        ),
        (scene.work(reduce(Live.__add__, counts)) < expected, say("warning.empty")),
    ]
    if scene.trains:
        losses, rate = scene.series["loss"], scene.typed[scene.network.rate].cell()
        at_first, at_last = losses.cell(0), losses.cell(len(losses.values) - 1)
        # A rate that is too high often ends stuck, not infinite: far worse than the lesson's own rate did.
        stuck = AND(rate > rate.value, at_last > float(f"{2 * at_last.value + 0.1:.3g}"))
        faults += [
            (ISERROR(at_last), say("warning.diverged")),
            (OR(at_last > at_first * 1.001, stuck), say("warning.not_learning")),
        ]
    return scene.work(reduce(lambda rest, fault: IF(fault[0], fault[1], rest), reversed(faults), live("")))
