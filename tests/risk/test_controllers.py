"""`audit_model` on MAPIE's controllers, against counts of what they predict."""

from fractions import Fraction

import numpy as np
import pytest

from certcp import InputError, audit_model
from tests.risk import plain
from tests.risk.test_control import verified

mapie = pytest.importorskip("mapie.risk_control")
pytestmark = pytest.mark.filterwarnings("ignore")
RNG, TENTH = np.random.default_rng(0), Fraction(1, 10)
X = RNG.random(1500)
Y = (RNG.random(1500) < X**0.5).astype(int)
CHANCES = RNG.random((60, 4)) ** 0.3
TRUTH = np.column_stack([np.ones(60, int), RNG.random((60, 3)) < CHANCES[:, 1:]])


def binary(risk, target, **options):
    def chances(x):
        return np.column_stack([1 - x, x])

    return mapie.BinaryClassificationController(chances, risk, target, **options).calibrate(X, Y)


def multi_label(*arguments, **options):
    grid = np.arange(0, 1, 0.05)
    model = mapie.MultiLabelClassificationController(
        np.asarray, *arguments, predict_params=grid, **options
    )
    return model.calibrate(CHANCES, TRUTH)


@pytest.mark.parametrize(("risk", "target"), [("precision", 0.8), ("recall", 0.8), ("fpr", 0.2)])
def test_a_binary_controller(risk, target):
    model = binary(risk, target)
    audit = audit_model(model, X, 0.2, 0.1, y=Y)
    errors, count = plain.tally(list(zip(model.predict(X), Y, strict=True)), risk, bool)
    record = audit.to_dict()
    assert (audit.verdict, record["errors"], record["count"]) == ("valid", str(errors), count)
    assert audit.deployed in verified(audit)
    assert audit.pictures()
    assert audit_model(model, X, 0.1, 0.1, y=Y).verdict == "invalid"


def test_a_low_precision_is_no_pass_whatever_its_recall():
    model = binary("precision", 0.8)
    model.best_predict_param = 0.0
    assert audit_model(model, X, 0.2, 0.1, y=Y).verdict == "invalid"


def test_what_cannot_be_judged():
    model = binary("precision", 0.8)
    assert audit_model(model, X, 0.2, 0.1).verdict == "inconclusive"
    assert "no threshold" in audit_model(binary("precision", 0.9999), X, 0.2, 0.1, y=Y).reason
    for rows, options, words in [
        (slice(900), {"delta": 0.1}, "not the rows"),
        (slice(None), {}, "give delta"),
        (slice(None), {"smoothing": True}, "without options"),
    ]:
        with pytest.raises(InputError, match=words):
            audit_model(model, X[rows], 0.2, y=Y[rows], **options)


def test_a_controller_of_several_risks():
    model = binary(["precision", "recall"], [0.7, 0.5])
    audit, rows = audit_model(model, X, 0.3, 0.1, y=Y), list(zip(model.predict(X), Y, strict=True))
    counts = [(int(x["errors"]), x["count"]) for x in audit.to_dict()["risks"]]
    assert counts == [plain.tally(rows, x, bool) for x in ("precision", "recall")]
    assert (audit.verdict, audit.deployed in verified(audit)) == ("valid", True)
    model.best_predict_param = 0.9  # Its precision is high, and its recall far too low.
    assert audit_model(model, X, 0.3, 0.1, y=Y).verdict == "invalid"


def test_a_controller_that_abstains():
    def answers(x, low, high):
        return np.where(x <= low, 0, np.where(x >= high, 1, np.nan))

    pairs = np.array([(a / 50, b / 10) for a in range(1, 9) for b in range(3, 10)])
    risks = ["precision", "negative_predictive_value", "abstention_rate"]
    model = mapie.BinaryClassificationController(
        answers, risks, [0.8, 0.6, 0.7], list_predict_params=pairs
    ).calibrate(X, Y)
    audit, (low, high) = audit_model(model, X, 0.2, 0.1, y=Y), model.best_predict_param
    errors = [(high <= X) & (Y == 0), (low >= X) & (Y == 1), (low < X) & (high > X)]
    assert [int(x["errors"]) for x in audit.to_dict()["risks"]] == [x.sum() for x in errors]
    assert (audit.verdict, audit.deployed in verified(audit)) == ("valid", True)
    assert len(audit.pictures()) == 3


def test_a_sequence_counts_only_if_it_was_learnt_on_other_rows():
    def audit(x, y):
        model = binary("precision", 0.8)
        model.fwer_method = "split_fixed_sequence"
        model.learn_fixed_sequence_order(x, y, np.logspace(-6, 0, 20), binary=True)
        return audit_model(model.calibrate(X, Y), X, 0.2, 0.1, y=Y)

    other, chance = np.random.default_rng(1).random((2, 1500))
    apart = audit(other, chance < other**0.5)
    assert (apart.verdict, apart.correction) == ("valid", "fixed_sequence")
    assert "chosen on these rows" in audit(X, Y).reason


def test_labels_in_a_column_are_counted_once():
    """MAPIE's accuracy then compares each label with every prediction, and finds one above 1."""
    model = binary("accuracy", 0.9, list_predict_params=np.array([0.3, 0.5])).calibrate(
        X, Y[:, None]
    )
    audit = audit_model(model, X, 0.1, 0.1, y=Y[:, None])
    wrong = str((model.predict(X) != Y).sum())
    assert (audit.verdict, audit.to_dict()["errors"]) == ("invalid", wrong)
    assert "accuracy over new cases will be at least 90%" in str(audit)


def test_the_target_is_not_taken_for_alpha():
    with pytest.raises(InputError, match=r"precision at least 0\.8, pass 0\.2"):
        audit_model(binary("precision", 0.8), X, 0.8, 0.1, y=Y)
    with pytest.raises(InputError, match=r"pass 0\.1"):
        audit_model(multi_label("recall", "crc", [0.8, 0.9]), CHANCES, 0.9, y=TRUTH)


@pytest.mark.parametrize("alpha", [TENTH, Fraction(1, 100)])
def test_a_multi_label_controller_in_expectation(alpha):
    """With too few rows MAPIE returns an extreme, which is not certified."""
    model = multi_label("recall", "crc", float(1 - alpha))
    sets = model.predict(CHANCES)[:, :, 0]
    lost = sum(map(Fraction, (TRUTH * ~sets).sum(axis=1).tolist(), TRUTH.sum(axis=1).tolist()))
    audit = audit_model(model, CHANCES, alpha, y=TRUTH)
    assert audit.passed == ((lost + 1) / 61 <= alpha) == (alpha == TENTH)
    assert Fraction(audit.to_dict()["errors"]) == lost
    verified(audit)
    with pytest.raises(InputError, match="not the rows"):
        audit_model(model, CHANCES**2, alpha, y=TRUTH)


def test_multi_label_controllers_with_delta():
    for model, alpha in [
        (multi_label("recall", "rcps", 0.7, 0.9, "hoeffding"), 0.3),
        (multi_label("precision", "ltt", 0.5, 0.9), 0.5),
    ]:
        assert audit_model(model, CHANCES, alpha, 0.1, y=TRUTH).verdict == "valid"
        assert audit_model(model, CHANCES, 0.05, 0.1, y=TRUTH).verdict == "invalid"
    betting = audit_model(
        multi_label("recall", "rcps", 0.8, 0.9, "wsr"), CHANCES, 0.3, 0.1, y=TRUTH
    )
    assert (betting.promise.test, betting.deployed in verified(betting)) == ("betting", True)
