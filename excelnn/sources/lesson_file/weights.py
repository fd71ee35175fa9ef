"""The starting weights: those that the lesson file gives, and the rest from its seed."""

from excelnn.errors import ExcelnnError
from excelnn.maths.layers import spell
from excelnn.maths.model import Weights
from excelnn.sources.lesson_file.arrays import number_array
from excelnn.sources.lesson_file.schema import LessonFile
from excelnn.sources.phrases import suggestion

_LAYOUTS = {1: "one for each unit or filter", 2: "inputs × units", 4: "height × width × channels × filters"}


def starting_weights(file: LessonFile) -> Weights:
    weights = file.model.draw_weights(file.seed)
    weighted = [layer.name for layer in file.model.layers if f"{layer.name}.kernel" in weights]
    for layer, given in file.weights.items():
        if layer not in weighted:
            remedy = suggestion(layer, weighted) if weighted else "Remove it."
            raise ExcelnnError(f"weights.{layer} names no layer that has weights. {remedy}")
        for part in sorted(given.model_fields_set):
            name = f"{layer}.{part}"
            if name not in weights:
                raise ExcelnnError(
                    f"weights.{name} is given, but the layer has use_bias = false. Remove one."
                )
            array, shape = number_array(getattr(given, part), f"weights.{name}"), weights[name].shape
            if array.shape != shape:
                turned = len(shape) == 2 and array.shape == shape[::-1]
                raise ExcelnnError(
                    f"weights.{name} has the shape {spell(array.shape) or 'of a bare number'}, but the layer "
                    f"needs {spell(shape)}: {_LAYOUTS[len(shape)]}, as in Keras. "
                    + (
                        "Swap its rows and columns."
                        if turned
                        else "Mend it, or remove it for random weights."
                    )
                )
            weights[name] = array
    return weights
