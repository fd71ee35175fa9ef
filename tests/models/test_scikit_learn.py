"""scikit-learn's networks, exported by skl2onnx, against scikit-learn's own predictions."""

import numpy as np
import pytest

from excelnn.errors import ExcelnnError
from excelnn.sources.models import lesson_from_model
from tests import needs
from tests.maths import numbers
from tests.models import checks
from tests.models.graphs import draw
from tests.strategies import Dice

pytestmark = pytest.mark.filterwarnings("ignore:Stochastic Optimizer", "ignore::DeprecationWarning")
X = draw(24, 3) * [1, 5, 2] + [0, 3, -1]
SCALERS = [None, "StandardScaler", "MinMaxScaler", "RobustScaler"]


def exported(folder, kind, y, scaler=None, seed=0, **options):
    dice = Dice(seed)
    network = getattr(needs.module("sklearn.neural_network"), kind)(
        hidden_layer_sizes=dice.pick((), (4,), (5, 3)),
        activation=dice.pick("relu", "tanh", "logistic", "identity"),
        max_iter=5,
        random_state=seed,
    )
    steps = [getattr(needs.module("sklearn.preprocessing"), scaler)()] if scaler else []
    model = needs.module("sklearn.pipeline").make_pipeline(*steps, network).fit(X, y)
    sample = X[:1].astype(dice.pick("float32", "float64"))
    graph = needs.module("skl2onnx").to_onnx(model, sample, options=options or None)
    (folder / "model.onnx").write_bytes(graph.SerializeToString())
    return model, folder / "model.onnx"


def table(folder, x, y):
    return checks.write_table(
        folder / "data.csv", "abct", [[*row, answer] for row, answer in zip(x, y, strict=True)]
    )


@pytest.mark.parametrize("scaler", SCALERS)
@pytest.mark.parametrize("zipmap", [True, False, "columns"])
@pytest.mark.parametrize("labels", [["no", "yes"], [-1, 1], [3, 5, 10], ["=1+1", "Zebra", "ant"]])
def test_classifiers(tmp_path, labels, zipmap, scaler):
    y, seed = np.resize(labels, len(X)), len(f"{labels}{zipmap}{scaler}")
    model, path = exported(tmp_path, "MLPClassifier", y, scaler, seed, zipmap=zipmap)
    lesson = lesson_from_model(path, data=table(tmp_path, X, y), target="t")
    chances = model.predict_proba(X)
    checks.assert_same_outputs(lesson, X, chances[:, 1] if len(labels) == 2 else chances)
    assert lesson.data.classes == tuple(map(str, labels))
    assert numbers.blocks(lesson)["right"].mean() == model.score(X, y)
    assert bool(lesson.data.scaling) == bool(scaler) != ("not_scaled" in checks.keys(lesson))


@pytest.mark.parametrize("labels", [["ant", "bee", "cat"], [1, 2, 3]])
def test_the_models_labels_hold_where_the_data_has_only_some_or_none(tmp_path, labels):
    _, path = exported(tmp_path, "MLPClassifier", np.resize(labels, len(X)))
    lesson = lesson_from_model(
        path, data=table(tmp_path, X[:3], [labels[1], labels[0], labels[1]]), target="t"
    )
    assert lesson.data.samples.y.tolist() == [1, 0, 1]
    assert lesson.data.classes == lesson_from_model(path).data.classes == tuple(map(str, labels))


@pytest.mark.parametrize(("labels", "stray"), [(["ant", "bee", "cat"], "dog"), ([3, 5, 8], 4)])
def test_a_label_that_the_model_does_not_know(tmp_path, labels, stray):
    _, path = exported(tmp_path, "MLPClassifier", np.resize(labels, len(X)))
    with pytest.raises(ExcelnnError, match=f"D4.*{stray}"):
        lesson_from_model(path, data=table(tmp_path, X[:3], [*labels[:2], stray]), target="t")


def test_several_labels_at_once(tmp_path):
    model, path = exported(tmp_path, "MLPClassifier", (X > 0).astype(int), zipmap=False)
    lesson = lesson_from_model(path)
    checks.assert_same_outputs(lesson, X, model.predict_proba(X))
    assert lesson.model.loss == "binary_cross_entropy"


@pytest.mark.parametrize("scaler", SCALERS)
@pytest.mark.parametrize("y", [X[:, 0], X[:, :2]], ids=["one target", "two"])
def test_regressors(tmp_path, y, scaler):
    model, path = exported(tmp_path, "MLPRegressor", y, scaler, len(str(scaler)) + y.ndim)
    lesson = lesson_from_model(path)
    checks.assert_same_outputs(lesson, X, model.predict(X))
    assert lesson.model.loss == "mse"


def test_a_regressor_stays_one_on_targets_of_0_and_1(tmp_path):
    y = np.resize([0, 1], len(X))
    _, path = exported(tmp_path, "MLPRegressor", y)
    assert lesson_from_model(path, data=table(tmp_path, X, y), target="t").model.loss == "mse"
