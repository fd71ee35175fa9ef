"""The starting weights: those that the lesson file gives, and the rest from its seed."""

from collections import defaultdict

from excelnn.errors import ExcelnnError
from excelnn.maths.axes import spell
from excelnn.maths.model import Weights
from excelnn.phrases import suggestion
from excelnn.sources.lesson_file.arrays import number_array
from excelnn.sources.lesson_file.schema import LessonFile


def starting_weights(file: LessonFile) -> Weights:
    weights, blocks = file.model.draw_weights(file.seed), {block.name: block for block in file.model.weights}
    owned: dict[str, list[str]] = defaultdict(list)
    for layer, _, part in (name.rpartition(".") for name in weights):
        owned[layer].append(part)
    for layer, given in file.weights.items():
        if layer not in owned:
            remedy = suggestion(layer, owned) if owned else "Remove it."
            raise ExcelnnError(f"weights.{layer} names no layer that has weights. {remedy}")
        for part, numbers in given:
            if (name := f"{layer}.{part}") not in weights:
                raise ExcelnnError(
                    f"weights.{name} is no weight of that layer. {suggestion(part, owned[layer])}"
                )
            array, block = number_array(numbers, f"weights.{name}"), blocks[name]
            if array.shape != block.shape:
                layout = " × ".join(f"{axis.kind}s" for axis in block.axes)
                turned = not block.is_picture and array.shape == block.shape[::-1]
                raise ExcelnnError(
                    f"weights.{name} has the shape {spell(array.shape) or 'of a bare number'}, but the layer "
                    f"needs {spell(block.shape)}: {layout}, as in Keras. "
                    + (
                        "Swap its rows and columns."
                        if turned
                        else "Mend it, or remove it for random weights."
                    )
                )
            weights[name] = array
    return weights
