"""Keras models: live, as .keras archives, and as legacy .h5 files."""

import json

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from excelnn.errors import ExcelnnError
from excelnn.sources.models import lesson_from_model
from excelnn.sources.models.keras_config import read_config
from excelnn.sources.models.teach import lesson_from_chain
from tests import needs
from tests.models import checks
from tests.strategies import Dice

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning:keras", "ignore:You are using a softmax", "ignore:.*a mask attached"
)
FORMS = ("live", "keras", "h5")


@pytest.fixture(scope="module")
def keras():
    keras = needs.module("keras")
    # Users' models are float32, whatever other tests have set.
    keras.config.set_floatx("float32")
    keras.config.set_dtype_policy("float32")
    return keras


def read(model, form, folder, **options):
    if form == "live":
        return lesson_from_model(model, **options)
    model.save(folder / f"model.{form}")
    return lesson_from_model(folder / f"model.{form}", **options)


def assert_comes_through(model, folder, order=np.asarray):
    """Returns the last lesson. Weights are drawn anew, so that no bias is 0 and no variance 1."""
    random = np.random.default_rng(0)
    for variable in model.weights:
        if variable.dtype == "float32":
            variable.assign(random.uniform(0.3 if "variance" in variable.name else -0.8, 0.8, variable.shape))
    for layer in model.layers:
        getattr(layer, "finalize_state", lambda: None)()
    x = random.uniform(-1, 1, (3, *model.input_shape[1:]))
    expected = model(x, training=False).detach().numpy()
    for form in FORMS:
        lesson = read(model, form, folder)
        checks.assert_same_outputs(lesson, order(x), order(expected), 1e-4)
    return lesson


def random_layers(keras, dice, data_format):
    layers, window = keras.layers, {"padding": "same", "data_format": data_format}
    axis = -1 if data_format == "channels_last" else 1

    def size():
        return dice.between(1, 3), dice.between(1, 3)

    def anywhere(axis):
        return dice.pick(
            lambda: layers.BatchNormalization(axis, center=dice.flip(), scale=dice.flip()),
            lambda: layers.BatchNormalization(axis),
            lambda: layers.Normalization(axis),
            lambda: layers.Rescaling(dice.pick(0.5, -2.0), dice.pick(0.0, 1.0)),
            lambda: layers.Activation(dice.pick("tanh", "sigmoid", "leaky_relu", "linear")),
            lambda: layers.ReLU(negative_slope=dice.pick(0.0, 0.1)),
            lambda: layers.Softmax(axis),
            lambda: layers.Dropout(0.5),
            layers.LeakyReLU,
            layers.Identity,
        )()

    def weighted():
        return {"activation": dice.pick(None, "relu", layers.LeakyReLU(0.05)), "use_bias": dice.flip()}

    for _ in range(dice.between(0, 6)):
        match dice.between(0, 5):
            case 0:
                yield layers.Conv2D(dice.between(1, 3), size(), dice.pick(1, size()), **window, **weighted())
            case 1:
                yield layers.ZeroPadding2D(((1, 2), (2, 0)), data_format)
                yield layers.Conv2D(
                    2, size(), **window | {"padding": dice.pick("valid", "same")}, **weighted()
                )
            case 2:
                yield dice.pick(layers.MaxPooling2D, layers.AveragePooling2D)(size(), size(), **window)
            case _:
                yield anywhere(axis)
    if dice.flip(0.3):
        yield layers.GlobalAveragePooling2D(data_format, keepdims=dice.flip())
    yield dice.pick(layers.Flatten(data_format), layers.Reshape((-1,)))
    for _ in range(dice.between(0, 2)):
        yield anywhere(-1)
    yield layers.Dense(dice.between(2, 4), **weighted())
    if dice.flip():
        yield anywhere(-1)


@settings(max_examples=40)
@given(seed=st.integers(0, 2**32 - 1))
@example(seed=5)  # a normalisation after Flatten that cannot be folded
@example(seed=69)  # an activation on a 1×1 map, and then another window
def test_random_chains(keras, tmp_path_factory, seed):
    dice = Dice(seed)
    first, shape = dice.flip(0.3), (dice.between(4, 6), dice.between(5, 6), dice.between(1, 3))
    layers = list(random_layers(keras, dice, "channels_first" if first else "channels_last"))
    if first:  # a window, so that the model itself says where its channels are
        layers.insert(0, keras.layers.MaxPooling2D(1, data_format="channels_first"))
    sample = flow = keras.Input((shape[2], *shape[:2]) if first else shape)
    if dice.flip():
        model = keras.Sequential([sample, *layers])
    else:
        for layer in layers:
            flow = layer(flow)
        model = keras.Model(sample, flow)
    assert_comes_through(
        model, tmp_path_factory.mktemp("keras"), checks.channels_last if first else np.asarray
    )


def test_a_usual_model_keeps_its_usual_layers(keras, tmp_path):
    layers = keras.layers
    model = keras.Sequential([
        keras.Input((8, 8)),
        layers.Reshape((8, 8, 1)),
        layers.Rescaling(1 / 4, -1),
        layers.RandomFlip(),
        layers.Conv2D(3, 3, padding="same", use_bias=False, name="edges", kernel_regularizer="l2"),
        layers.BatchNormalization(name="norm"),
        layers.ReLU(),
        layers.MaxPooling2D(),
        layers.BatchNormalization(),
        layers.Flatten(),
        layers.Dense(4),
        layers.Softmax(),
    ])  # fmt: skip
    lesson = assert_comes_through(model, tmp_path)
    assert [layer.name for layer in lesson.model.layers] == ["edges", "max_pool1", "flatten1", "dense1"]
    assert (lesson.data.scaling.offset.tolist(), lesson.data.scaling.spread.tolist()) == ([4], [4])
    assert lesson.data.placeholder and not lesson.data.samples.x.any()
    assert checks.keys(lesson) == {
        f"model_{key}" for key in ("dropout", "batch_norm", "regularizer", "scaling", "own_answers")
    }


def test_models_within_a_model(keras, tmp_path):
    layers = keras.layers
    sample = keras.Input((3,))
    inner = keras.Model(sample, layers.Dense(3, name="b")(layers.BatchNormalization()(sample)))
    listed = keras.Sequential([layers.Dense(3, "tanh", name="b"), layers.Dense(3, "tanh", name="a")])
    norm = layers.Normalization(mean=[1, 2, 3], variance=[4, 0.5, 2])
    model = keras.Sequential([keras.Input((3,)), norm, layers.Dense(3), listed, inner, layers.Dense(3)])
    assert_comes_through(model, tmp_path)
    outer = keras.Input((3,))
    assert_comes_through(keras.Model(outer, inner(listed(outer))), tmp_path)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("loss", "units", "activation", "ours"),
    [
        ("SparseCategoricalCrossentropy", 3, "softmax", "cross_entropy"),
        ("BinaryCrossentropy", 1, "sigmoid", "binary_cross_entropy"),
        ("mae", 3, "linear", "mse"),
    ],
)
def test_the_saved_loss_decides_the_ending(keras, tmp_path, form, loss, units, activation, ours):
    model = keras.Sequential([keras.Input((3, 3, 1)), keras.layers.Flatten(), keras.layers.Dense(units)])
    model.compile("sgd", loss if loss == "mae" else getattr(keras.losses, loss)(from_logits=True))
    found = read(model, form, tmp_path).model
    assert (found.last_activation, found.loss) == (activation, ours)


REFUSED = {
    "dilation_rate": lambda layers, x: layers.Conv2D(2, 2, dilation_rate=2)(x),
    "groups = 2": lambda layers, x: layers.Conv2D(2, 2, groups=2)(x),
    "activation = gelu": lambda layers, x: layers.Conv2D(2, 2, activation="gelu")(x),
    "max_value = 6": lambda layers, x: layers.ReLU(6)(x),
    "negative_slope = 2": lambda layers, x: layers.LeakyReLU(2)(x),
    "DepthwiseConv2D": lambda layers, x: layers.DepthwiseConv2D(2)(x),
    "LayerNormalization": lambda layers, x: layers.LayerNormalization()(x),
    "Lambda": lambda layers, x: layers.Lambda(lambda x: 2 * x)(x),
    "Add.*joins branches": lambda layers, x: layers.Add()([x, layers.ReLU()(x)]),
    "Multiply.*joins branches": lambda layers, x: x * layers.ReLU()(x),
    "dividing by the sample": lambda layers, x: 1 / x,
    "Power": lambda layers, x: x**2,
    "height = 3": lambda layers, x: layers.RandomCrop(3, 4)(x),
    "width = 8": lambda layers, x: layers.Resizing(4, 8)(x),
    "AutoContrast": lambda layers, x: layers.AutoContrast()(x),
    "ConvLSTM1D": lambda layers, x: layers.ConvLSTM1D(2, 1)(x),
    "used more than once": lambda layers, x: (conv := layers.Conv2D(2, 1))(conv(x)),
    "ReLU.*(branches|one unnamed output)": lambda layers, x: [
        hidden := layers.ReLU()(x),
        layers.ReLU()(hidden),
    ],
    "training = True": lambda layers, x: layers.Dropout(0.5)(x, training=True),
    "Dense.*not flattened": lambda layers, x: layers.Dense(2)(x),
    "Softmax.*channels": lambda layers, x: layers.Softmax(1)(x),
    "ZeroPadding2D.*before a convolution": lambda layers, x: layers.MaxPooling2D()(layers.ZeroPadding2D()(x)),
    "new picture": lambda layers, x: layers.Conv2D(1, 1)(layers.Permute((2, 1, 3))(layers.Conv2D(1, 1)(x))),
    "rearranged": lambda layers, x: layers.Conv2D(1, 1)(layers.Permute((2, 1, 3))(x)),
    "pixel to pixel": lambda layers, x: layers.ReLU()(layers.Normalization(1, [0, 1, 2, 3], [1] * 4)(x)),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_layer_or_option(keras, tmp_path, form, message):
    sample = keras.Input((4, 4, 2))
    with pytest.raises(ExcelnnError, match=message):
        read(keras.Model(sample, REFUSED[message](keras.layers, sample)), form, tmp_path)


@pytest.mark.parametrize("form", ["live", "keras"])
def test_a_layer_of_ones_own_is_not_taken_for_kerass(keras, tmp_path, form):
    class Dense(keras.layers.Dense):
        def call(self, x):
            return -super().call(x)

    with pytest.raises(ExcelnnError, match="code of its own"):
        read(keras.Sequential([keras.Input((2,)), Dense(2)]), form, tmp_path)


def test_an_option_from_a_later_keras_is_refused(keras, tmp_path):
    keras.Sequential([keras.Input((2,)), keras.layers.Dense(2)]).save(tmp_path / "model.h5")
    with needs.module("h5py").File(tmp_path / "model.h5", "r+") as file:
        config = json.loads(file.attrs["model_config"])
        config["config"]["layers"][1]["config"]["twist"] = 3
        file.attrs["model_config"] = json.dumps(config)
    with pytest.raises(ExcelnnError, match="twist = 3"):
        lesson_from_model(tmp_path / "model.h5")


def test_an_open_size_needs_input_shape(keras):
    model = keras.Sequential([keras.Input((None, None, 1)), keras.layers.Conv2D(2, 2)])
    with pytest.raises(ExcelnnError, match="input_shape"):
        lesson_from_model(model)
    assert lesson_from_model(model, input_shape=(3, 4, 1)).model.outputs == 12


def test_layers_that_do_nothing_when_predicting_are_left_out(keras, tmp_path):
    layers = keras.layers
    idle = [
        *(layers.ActivityRegularization(0.1), layers.GaussianNoise(1), layers.SpatialDropout2D(0.5)),
        *(layers.RandomShear(0.5, 0.5), layers.RandomTranslation(0.5, 0.5), layers.RandomInvert()),
        *(layers.RandomGrayscale(), layers.RandomErasing(), layers.RandomHue(0.5), layers.RandomCrop(4, 5)),
        *(layers.RandAugment(), layers.MixUp(), layers.CutMix()),
        *(layers.Resizing(4, 5), layers.CenterCrop(4, 5), layers.Masking()),
    ]
    model = keras.Sequential([keras.Input((4, 5, 3)), *idle, layers.Flatten(), layers.Dense(2)])
    lesson = assert_comes_through(model, tmp_path)
    assert [layer.type for layer in lesson.model.layers] == ["flatten", "dense"]
    assert {"model_dropout", "model_regularizer"} <= checks.keys(lesson)


def test_a_pipeline_of_layers(keras, tmp_path):
    layers = keras.layers
    pipeline = layers.Pipeline([layers.RandomFlip(), layers.Rescaling(2), layers.BatchNormalization()])
    model = keras.Sequential([keras.Input((4, 5, 3)), pipeline, layers.Flatten(), layers.Dense(2)])
    assert_comes_through(model, tmp_path)


@pytest.mark.parametrize("form", FORMS)
def test_a_seed_does_not_hide_a_layer_of_ones_own(keras, tmp_path, form):
    class Jitter(keras.layers.GaussianNoise):
        def call(self, x):
            return super().call(x, training=True)

    with pytest.raises(ExcelnnError, match="Jitter"):
        read(keras.Sequential([keras.Input((2,)), Jitter(1), keras.layers.Dense(2)]), form, tmp_path)


@pytest.mark.parametrize("seed", range(12))
def test_arithmetic_with_constants_is_a_scaling(keras, tmp_path, seed):
    dice, by_channel = Dice(seed), np.array([0.5, -2, 3], "float32")

    def sums(flow):
        for _ in range(dice.between(1, 3)):
            constant = dice.pick(2, -0.75, by_channel, keras.ops.array(by_channel[None, None, None]))
            operator = dice.pick("add", "subtract", "multiply", "divide", "true_divide")
            swapped = "divide" not in operator and dice.flip()
            flow = getattr(keras.ops, operator)(*((constant, flow) if swapped else (flow, constant)))
        return dice.pick(flow, -flow, keras.ops.cast(flow, "float32"))

    sample = keras.Input((3, 4, 3))
    flow = sums(keras.layers.Conv2D(3, 2, activation=dice.pick(None, "tanh"))(sums(sample)))
    assert_comes_through(keras.Model(sample, keras.layers.Dense(2)(keras.layers.Flatten()(flow))), tmp_path)


def test_dividing_the_input_is_shown_as_the_scaling(keras, tmp_path):
    sample = keras.Input((2,))
    lesson = assert_comes_through(keras.Model(sample, keras.layers.Dense(2)(sample / 255.0)), tmp_path)
    assert lesson.data.scaling.spread == pytest.approx([255, 255])
    assert len(lesson.model.layers) == 1


def test_arithmetic_as_keras_2_saves_it():
    """(1 − x) / [2, 4], in the form that version 2.15 writes."""
    calls = [
        ("x", "InputLayer", {"batch_input_shape": [None, 2]}, []),
        ("a", "TFOpLambda", {"function": "cast"}, [["x", 0, 0, {"dtype": "float32"}]]),
        ("b", "TFOpLambda", {"function": "math.subtract"}, [["_CONSTANT_VALUE", -1, 1, {"y": ["a", 0, 0]}]]),
        ("c", "TFOpLambda", {"function": "math.truediv"}, [["b", 0, 0, {"y": [2.0, 4.0], "name": None}]]),
    ]
    layers = [
        {"class_name": kind, "config": {"name": name, "dtype": "float32", **options}, "inbound_nodes": nodes}
        for name, kind, options, nodes in calls
    ]
    model = {"class_name": "Functional", "config": {"layers": layers, "output_layers": [["c", 0, 0]]}}
    lesson = lesson_from_chain("", read_config(model, None, list, None), data=None)
    checks.assert_same_outputs(lesson, [[5, 9]], [[-2, -2]])
