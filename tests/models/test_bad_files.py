"""Files that are broken, too large, or point elsewhere get a plain message."""

import importlib.util
import json
import pickle
import struct
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

from excelnn.errors import ExcelnnError
from excelnn.sources.models import lesson_from_model
from tests import needs
from tests.models.graphs import draw, save

CONFIG = json.dumps({
    "class_name": "Sequential",
    "config": {
        "layers": [{
            "class_name": "Dense",
            "config": {
                "name": "d", "batch_input_shape": [None, 2], "activation": "linear", "use_bias": False,
            },
        }]
    },
})  # fmt: skip


def whole_kernel(group, name):
    group[name] = np.ones((2, 3))


def h5_file(folder, put_kernel=whole_kernel):
    with needs.module("h5py").File(folder / "model.h5", "w") as file:
        file.attrs["model_config"] = CONFIG
        group = file.create_group("model_weights/d")
        group.attrs["weight_names"] = ["kernel"]
        put_kernel(group, "kernel")
    return folder / "model.h5"


def keras_file(folder, put_kernel=whole_kernel, layer="layers/dense"):
    with needs.module("h5py").File(folder / "weights", "w") as file:
        put_kernel(file.create_group(f"{layer}/vars"), "0")
    with zipfile.ZipFile(folder / "model.keras", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("config.json", CONFIG)
        archive.write(folder / "weights", "model.weights.h5")
    return folder / "model.keras"


def onnx_file(folder):
    return save(folder / "model.onnx", (2,), "y = MatMul(x, w)", w=draw(2, 3))


def assert_refused_cheaply(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(ExcelnnError, match=message):
            lesson_from_model(path)
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("make", [h5_file, keras_file, onnx_file])
def test_truncated(tmp_path, make):
    path = make(tmp_path)
    assert lesson_from_model(path).model.outputs == 3
    whole = path.read_bytes()
    for length in range(0, len(whole), max(1, len(whole) // 150)):
        path.write_bytes(whole[:length])
        with pytest.raises(ExcelnnError, match="cut short"):
            lesson_from_model(path)


@pytest.mark.parametrize("layer", ["_layer_checkpoint_dependencies/dense", "layers\\dense"])
def test_archives_as_keras_2_laid_them_out(tmp_path, layer):
    assert lesson_from_model(keras_file(tmp_path, layer=layer)).model.outputs == 3


def test_a_list_of_unstated_length_is_as_long_as_its_kernel(tmp_path):
    path = h5_file(tmp_path)
    with needs.module("h5py").File(path, "r+") as file:
        file.attrs["model_config"] = CONFIG.replace("[null, 2]", "[null, null]")
    assert lesson_from_model(path).model.input == (2,)


def test_an_archive_that_unpacks_to_gigabytes(tmp_path):
    path = keras_file(tmp_path)
    packed = bytearray(path.read_bytes())
    # The unpacked size stands 24 bytes into the last entry of the archive's directory.
    struct.pack_into("<I", packed, packed.rindex(b"PK\x01\x02") + 24, 4_000_000_000)
    path.write_bytes(packed)
    assert_refused_cheaply(path, "unpacks to: 4,000,")


@pytest.mark.parametrize("make", [h5_file, keras_file])
def test_a_huge_declared_array(tmp_path, make):
    path = make(tmp_path, lambda group, name: group.create_dataset(name, (2, 10**10), "f4"))
    assert_refused_cheaply(path, "20,000,000,000, and the limit")


@pytest.mark.parametrize(
    ("shape", "body"),
    [
        ((3, 10**5, 10**5), "y = Relu(x)"),
        ((2,), "w = ConstantOfShape(big) y = MatMul(x, w)"),
        ((2,), "w = Add(row, column) y = MatMul(x, w)"),
        ((1, 2, 2), "y = Pad(x, pads)"),
    ],
)
def test_huge_declared_shapes_in_onnx(tmp_path, shape, body):
    weights = {
        "big": [2, 10**10],
        "row": draw(1, 10**5),
        "column": draw(10**5, 1),
        "pads": [0, 0, 10**5, 10**5] * 2,
    }
    assert_refused_cheaply(save(tmp_path / "model.onnx", shape, body, **weights), "the limit is")


@pytest.mark.parametrize("make", [h5_file, keras_file])
@pytest.mark.parametrize("way", ["link", "storage", "virtual"])
def test_hdf5_never_reads_another_file(tmp_path, make, way):
    h5py, other = needs.module("h5py"), str(tmp_path / "other.h5")
    with h5py.File(other, "w") as file:
        whole_kernel(file, "kernel")

    def point(group, name):
        if way == "link":
            group[name] = h5py.ExternalLink(other, "kernel")
        elif way == "storage":
            group.create_dataset(name, (2, 3), "u1", external=[(other, 0, 6)])
        else:
            layout = h5py.VirtualLayout((2, 3), "f8")
            layout[:] = h5py.VirtualSource(other, "kernel", (2, 3))
            group.create_virtual_dataset(name, layout)

    with pytest.raises(ExcelnnError, match="links to somewhere else"):
        lesson_from_model(make(tmp_path, point))


@pytest.mark.parametrize("way", ["relative", "absolute", "link"])
def test_onnx_reads_weights_only_from_beside_the_model(tmp_path, way):
    onnx, folder, outside = needs.module("onnx"), tmp_path / "model", tmp_path / "outside"
    folder.mkdir()
    model = onnx.load(onnx_file(folder))
    tensor = model.graph.initializer[0]
    outside.write_bytes(tensor.raw_data)
    (folder / "link").symlink_to(outside)
    location = {"relative": "../outside", "absolute": str(outside), "link": "link"}[way]
    tensor.external_data.add(key="location", value=location)
    tensor.data_location, tensor.raw_data = onnx.TensorProto.EXTERNAL, b""
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(ExcelnnError, match="only a file beside the model"):
        lesson_from_model(folder / "model.onnx")


def test_a_pickle_is_never_opened(tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "opened",)

    (tmp_path / "model.pt").write_bytes(pickle.dumps(Touch()))
    with pytest.raises(ExcelnnError, match=r"torch\.onnx\.export"):
        lesson_from_model(tmp_path / "model.pt")
    assert not (tmp_path / "opened").exists()


def test_weights_alone_a_missing_file_and_no_model(tmp_path):
    needs.module("h5py").File(tmp_path / "model.weights.h5", "w").close()
    sources = {
        "weights alone": tmp_path / "model.weights.h5",
        "no file": tmp_path / "gone.onnx",
        "A dict is": {},
    }
    for message, source in sources.items():
        with pytest.raises(ExcelnnError, match=message):
            lesson_from_model(source)


def test_without_the_models_extra(tmp_path, monkeypatch):
    path = onnx_file(tmp_path)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ExcelnnError, match=r'pip install "\.\[models\]"'):
        lesson_from_model(path)


def test_nothing_heavy_is_imported(tmp_path):
    code = (
        "import sys; from excelnn.sources.models import lesson_from_model\n"
        "assert not {'h5py', 'onnx'} & sys.modules.keys()\n"
        "for path in sys.argv[1:]: lesson_from_model(path)\n"
        "assert not {'keras', 'torch'} & sys.modules.keys()"
    )
    subprocess.run(
        [sys.executable, "-c", code, keras_file(tmp_path), h5_file(tmp_path), onnx_file(tmp_path)], check=True
    )
