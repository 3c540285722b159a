"""A controller's rows are doubted just where those of `risk.threshold` are."""

import numpy as np
import pytest

from certcp import InputError, audit_model, risk

mapie = pytest.importorskip("mapie.risk_control")
pytestmark = pytest.mark.filterwarnings("ignore")
GRID = np.arange(20) / 20


def drawn(n=3000):
    rng = np.random.default_rng(0)
    positive = rng.random(n) < 0.3
    return 1 / (1 + np.exp(1.5 - 3 * positive - rng.normal(size=n))), positive.astype(int)


SCORES, LABELS = drawn()
PLACES = np.arange(len(LABELS))
SAMPLES = {
    "as drawn": ("precision", PLACES, None),
    "balanced": (
        "precision",
        np.r_[PLACES[LABELS == 1][:400], PLACES[LABELS == 0][:400]],
        "sample",
    ),
    "two for each case": (
        "precision",
        np.r_[PLACES[LABELS == 1][:300], PLACES[LABELS == 0][:600]],
        "sample",
    ),
    "no errors": ("precision", PLACES[(SCORES > 0.5) == (LABELS == 1)], "fixed"),
    "only positives": ("precision", PLACES[LABELS == 1], "sample"),
    "only high scores": ("recall", PLACES[SCORES > 0.6], "sample"),
    "copies": (
        "precision",
        np.r_[PLACES[LABELS == 1][:13], PLACES[LABELS == 0][:4]].repeat(40),
        "independence",
    ),
}


def controller(metric, rows):
    model = mapie.BinaryClassificationController(
        lambda x: np.column_stack([1 - x, x]), metric, 0.8, list_predict_params=GRID
    )
    return model.calibrate(SCORES[rows], LABELS[rows])


@pytest.mark.parametrize("name", SAMPLES)
def test_the_same_doubts_and_each_can_be_settled(name):
    metric, rows, premise = SAMPLES[name]
    model, X, y = controller(metric, rows), SCORES[rows], LABELS[rows]
    audit = audit_model(model, X, 0.2, 0.1, y=y)
    assert {x.premise for x in audit.doubts} == ({premise} if premise else set())
    on_arrays = risk.threshold(X, y, metric, 0.8, 0.1, grid=GRID, deployed=audit.threshold)
    assert [x.evidence for x in audit.doubts] == [x.evidence for x in on_arrays.doubts]
    answers = [x.remedies[-1].options for x in audit.doubts]
    ignored = [word for x in answers for word in x.get("ignore", ())]
    declared = {key: value for x in answers for key, value in x.items()} | {"ignore": ignored}
    assert audit_model(model, X, 0.2, 0.1, y=y, **declared).verdict == "valid"


@pytest.mark.parametrize("name", ["balanced", "copies"])
def test_a_risk_that_only_mapie_knows(name):
    _, rows, premise = SAMPLES[name]
    audit = audit_model(controller("accuracy", rows), SCORES[rows], 0.2, 0.1, y=LABELS[rows])
    assert (audit.finding, [x.premise for x in audit.doubts]) == ("valid", [premise])


def test_copies_of_rows_with_several_labels():
    rng = np.random.default_rng(0)
    chances = (rng.random((15, 4)) ** 0.3).repeat(30, axis=0)
    truth = np.ones(chances.shape, int)
    model = mapie.MultiLabelClassificationController(
        np.asarray, "recall", "rcps", 0.8, 0.9, "hoeffding", predict_params=GRID
    ).calibrate(chances, truth)
    assert [x.premise for x in audit_model(model, chances, 0.2, 0.1, y=truth).doubts] == [
        "independence"
    ]
    assert audit_model(model, chances, 0.2, 0.1, y=truth, independent=True)
    with pytest.raises(InputError, match="scores and labels"):
        audit_model(model, chances, 0.2, 0.1, y=truth, ignore="rows")
