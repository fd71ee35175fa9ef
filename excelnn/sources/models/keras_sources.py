"""Where a Keras model's description and weights are: a .keras archive, a legacy .h5 file, or memory."""

import io
import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from excelnn import files, limits
from excelnn.errors import ExcelnnError
from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Floats
from excelnn.sources.models.chain import SMALLER, STORED_NUMBERS, Chain
from excelnn.sources.models.keras_config import LayerPath, parse, read_config


def read_live(model: Any, input_shape: Shape | None) -> Chain:
    def weights(layer_path: LayerPath) -> list[Floats]:
        layer = model
        for name in layer_path.names:
            layer = {each.name: each for each in layer.layers}[name]
        return [np.asarray(array, np.float64) for array in layer.get_weights()]

    kind = type(model)
    described = {"module": kind.__module__, "class_name": kind.__name__, "compiled": None}
    if kind.__name__ in ("Sequential", "Functional"):
        if not model.built:
            raise ExcelnnError("The model has no weights yet. Start it with keras.Input(shape), or train it.")
        try:
            described |= {"config": model.get_config(), "compiled": model.get_compile_config()}
        except NotImplementedError as error:
            raise ExcelnnError(f"The model has a layer with code of its own: {str(error).strip()}") from error
    config = parse(json.dumps(described, default=_plain))
    return read_config(config, config["compiled"], weights, input_shape)


def _plain(option: Any) -> Any:
    return option.tolist() if hasattr(option, "tolist") else repr(option)


def read_file(path: Path, input_shape: Shape | None) -> Chain:
    import h5py

    # Until version 2.13, Keras wrote the legacy format under either suffix.
    if path.suffix.lower() == ".keras" and not h5py.is_hdf5(path):
        return _read_archive(path, input_shape)
    with h5py.File(path, "r") as file:
        return _read_legacy(path, _WeightFile(file, path), input_shape)


def _read_archive(path: Path, input_shape: Shape | None) -> Chain:
    import h5py

    files.check_archive(path, limits.FILE_BYTES)
    with zipfile.ZipFile(path) as archive:

        def member(name: str, limit: int) -> bytes:
            entry = archive.getinfo(name)
            limits.within(entry.file_size, limit, f"Bytes of {name} in {path}", SMALLER)
            # Only these two methods stop at the size asked for, should the declared size be false.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile(f"{name} is packed in a way that Keras does not use")
            with archive.open(entry) as packed:
                return packed.read(entry.file_size)

        config = parse(member("config.json", limits.LESSON_BYTES))
        stored = io.BytesIO(member("model.weights.h5", limits.FILE_BYTES))

    with h5py.File(stored, "r") as file:
        store = _WeightFile(file, path)
        # Keras 2.13 had another name for the list of layers, and on Windows Keras 2 joined with "\".
        top = next((name for name in file if name.startswith("_layer_checkpoint_dependencies")), "layers")
        layers = top.partition("\\")[0]
        joiner = "\\" if any("\\" in name for name in file) else "/"

        def weights(layer_path: LayerPath) -> list[Floats]:
            group = joiner.join(part for key in layer_path.keys for part in (layers, key)) + "/vars"
            return [store.array(f"{group}/{number}") for number in range(len(store.find(group)))]

        return read_config(config, config.get("compile_config"), weights, input_shape)


def _read_legacy(path: Path, store: "_WeightFile", input_shape: Shape | None) -> Chain:
    attributes = store.file.attrs
    if "model_config" not in attributes:
        raise ExcelnnError(
            f"{path} does not describe a model; it may hold weights alone. "
            'Save the whole model with model.save("model.keras").'
        )
    if _text(attributes.get("backend", "")) == "theano":
        raise ExcelnnError(
            f"{path} was saved by Keras on Theano, whose kernels are flipped. Use another back end."
        )

    def weights(layer_path: LayerPath) -> list[Floats]:
        group = f"model_weights/{layer_path.names[0]}"
        names = [_text(name) for name in store.find(group).attrs["weight_names"]]
        if len(layer_path.names) > 1:  # a model within the model has one list for all its layers
            names = [name for name in names if name.rpartition("/")[0].split("/")[-1] == layer_path.names[-1]]
        return [store.array(f"{group}/{name}") for name in names]

    compiled = parse(attributes.get("training_config", "{}"))
    return read_config(parse(attributes["model_config"]), compiled, weights, input_shape)


def _text(value: str | bytes) -> str:
    return value.decode() if isinstance(value, bytes) else value


class _WeightFile:
    """An HDF5 file that is kept from pointing at other files, and from holding too much."""

    def __init__(self, file: Any, path: Path) -> None:
        self.file, self.path, self.numbers = file, path, 0

    def find(self, name: str) -> Any:
        import h5py

        found = self.file
        for part in name.split("/"):
            if isinstance(found.get(part, getlink=True), h5py.ExternalLink | h5py.SoftLink):
                raise self._points_elsewhere(name)
            found = found[part]
        return found

    def array(self, name: str) -> Floats:
        dataset = self.find(name)
        if dataset.external or dataset.is_virtual:
            raise self._points_elsewhere(name)
        if dataset.dtype.kind not in "fiu":
            raise ExcelnnError(f"{self.path} holds {name} as {dataset.dtype}. Save the model in float32.")
        self.numbers += max(math.prod(dataset.shape), math.prod(dataset.chunks or ()))
        limits.within(self.numbers, STORED_NUMBERS, f"Numbers stored in {self.path}", SMALLER)
        return np.asarray(dataset[()], np.float64)

    def _points_elsewhere(self, name: str) -> ExcelnnError:
        return ExcelnnError(
            f"{self.path} links to somewhere else for {name}, which is never followed. Save it again."
        )
