"""Sets, intervals and probabilities that can be read in two ways never pass by the wrong one."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest

import certcp


@pytest.fixture
def audit(run, tmp_path):
    def audit(columns, *flags):
        pd.DataFrame(columns).to_csv(tmp_path / "a.csv", index=False)
        return run("audit", tmp_path / "a.csv", "--alpha", 0.1, "--json", *flags)

    return audit


@pytest.mark.parametrize("name", ["prob_true_class", "p_true", "p_y", "label_prob", "prob_x"])
def test_a_probability_that_may_be_the_labels_own_is_asked_about(name, audit):
    columns = {"label": [1] * 80 + [0] * 19, name: [0.8] * 80 + [0.25] * 19}
    result = audit(columns, "--label", "label", "--threshold", 0.4)
    assert (result.status, "--positive" in result.err) == (2, True)
    assert audit(columns, "--label", "label", "--threshold", 0.4, "--positive", 1).status == 0


@pytest.mark.parametrize("form", ["[%d, %d]", "%d,%d", "{%d,%d}", "%d;%d"])
@pytest.mark.parametrize("rows", [[(1, 0)], [(1, 0), (0, 1)], [(1, 0), (0, 1), (1, 1), (0, 0)]])
def test_two_flags_are_counted_as_flags(form, rows, audit):
    flags, y = np.resize(rows, (99, 2)), np.arange(99) // 70
    sets = [form % tuple(x) if x.any() or "[" not in form else "[]" for x in flags]
    result = audit({"y": y, "s": sets}, "--label", "y", "--set", "s")
    listed = [x.tolist() if x.any() else [] for x in flags.astype(bool)]
    counts = (
        json.loads(result.out)["accepted"],
        certcp.audit_predictions(y, 0.1, sets=listed).accepted,
    )
    assert counts == (flags[np.arange(99), y].sum(),) * 2


@pytest.mark.parametrize("odd", ["polo shirt", "shirt/boot", "shirt|shirt"])
def test_a_set_whose_members_are_unclear_is_refused(odd, audit):
    columns = {"y": ["shirt", "boot"] * 50, "s": [odd, "boot"] * 50}
    assert audit(columns, "--label", "y", "--set", "s").status == 2


def test_classes_that_differ_in_case_stay_apart(audit):
    columns = {"y": ["a"] * 50, "s": ["[A]"] * 45 + ["[a, A]"] * 5}
    assert json.loads(audit(columns, "--label", "y", "--set", "s").out)["accepted"] == 5


@pytest.mark.parametrize("nudge", [0, 1e-3], ids=["scores", "interpolated"])
def test_a_threshold_for_each_bin_is_not_taken_for_one(nudge):
    """These cover (3 x 19 + 7 x 18) / 210 of new rows, though 183 of their own 200."""
    rng, bins = np.random.default_rng(0), np.arange(200) // 20
    pred = rng.normal(size=200)
    y = pred + rng.normal(size=200) * (1 + bins)
    q = np.sort(abs(y - pred).reshape(10, 20))[np.arange(10), [18] * 3 + [17] * 7][bins] + nudge
    ends = {"lower": pred - q, "upper": pred + q}
    assert certcp.audit_predictions(y, 0.1, **ends).verdict == "inconclusive"
    assert certcp.audit_predictions(y, 0.1, **ends, groups=bins).verdict == "invalid"
    with pytest.raises(certcp.InputError, match="--group"):
        certcp.audit_predictions(y, 0.1, **ends, parameters=10)


def test_a_rounded_log_still_shows_two_thresholds():
    """Ranks 2 and 37 of 39 cover 35 / 40. Rounding may move one more row onto an end."""
    rng = np.random.default_rng(0)
    for _ in range(30):
        y = (pred := 5 * rng.normal(size=39)) + rng.normal(size=39)
        y, lower, upper = np.round([y, *(pred + np.sort(y - pred)[[1, 36], None])], 2)
        found = certcp.audit_predictions(y, 0.1, lower=lower, upper=upper)
        assert not found or found.accepted > 36


def test_a_strict_end_leaves_out_the_row_that_equals_it(audit):
    y = np.r_[np.linspace(1.1234567, 12.3, 89).round(6), 13.570277, np.arange(14, 23) + 0.123456]
    flags = "--y", "y", "--lower", "lo", "--upper", "hi", "--intervals", "--strict"
    result = audit({"y": y, "lo": -19.398267, "hi": 13.570277}, *flags)
    assert (result.status != 0, json.loads(result.out)["accepted"]) == (True, 89)


def test_the_checker_takes_no_slack_beyond_rounding():
    found = certcp.audit_predictions(range(1, 100), 0.1, lower=0, upper=50.5)
    certificate, data = certcp.certify_audit(found)
    data = data.replace(b",0\n", b",100\n")
    certificate["claim"]["data_sha256"] = hashlib.sha256(data).hexdigest()
    certificate["claim"]["groups"][0]["verdict"] = "valid"
    with pytest.raises(certcp.CertificateError, match="slack"):
        certcp.verify(certificate, data)
