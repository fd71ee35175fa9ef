"""The inputs that a workbook holds at present, and what it makes of them."""

from dataclasses import dataclass

from excelnn.lesson import Lesson
from excelnn.maths.blocks import Floats


@dataclass(frozen=True)
class Snapshot:
    # The samples that the workbook holds, the scaling, the rate, and the weights at the first live step.
    lesson: Lesson
    # The live steps, as ranges into those samples; the first may lie mid-epoch. Empty if nothing trains.
    batches: list[range]
    # How many steps were done before the first live one.
    first_step: int
    # The optimizer's state at the first live step, by block name, such as "conv1.kernel_m".
    memory: dict[str, Floats]
    # The final weights by block name or, if nothing trains, {"output": (samples, outputs)}.
    results: dict[str, Floats]
