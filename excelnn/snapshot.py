"""The inputs that a workbook holds at present, and what it makes of them."""

from dataclasses import dataclass, field

from excelnn.lesson import Lesson
from excelnn.maths.blocks import Floats
from excelnn.maths.schedule import Batch


@dataclass(frozen=True)
class Snapshot:
    # The samples that the workbook holds, the scaling, the rate, and the weights at the first live step.
    # Nothing in it is adjustable any more.
    lesson: Lesson
    # The live steps, as numbers of those samples; the first may lie mid-epoch. Empty if nothing trains.
    batches: list[Batch]
    # How many steps were done before the first live one.
    first_step: int
    # The optimizer's state at the first live step, by block name, such as "conv1.kernel_m".
    memory: dict[str, Floats]
    # The final weights by block name or, if nothing trains, {"output": (samples, outputs)}.
    results: dict[str, Floats]
    # By block name, with an entry along the first axis for each sample of each live step.
    dice: dict[str, Floats] = field(default_factory=dict)
