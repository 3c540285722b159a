"""Saved states: those of earlier releases still open, and damaged ones are refused."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from certcp import InputError, read_state, write_state
from certcp.online import ACI, OLCP, DtACI, OLCPHedge, resume

STORED = Path(__file__).parent / "states"
"""A stored file is never changed or removed. Each was saved after the first 40 cases below."""
SCORES = [Fraction(t * 37 % 101, 3) if t % 5 == 0 else t * 37 % 101 / 8 + t for t in range(80)]
X = [[t * 17 % 23 / 4, t % 3] for t in range(80)]
CASES = [(kind, rule) for kind in (ACI, DtACI, OLCP, OLCPHedge) for rule in (False, True)]


def fresh(kind, projected, cases=0):
    method = kind("0.1", "1/15", 8, projected=projected)
    method.run(SCORES[:cases], X[:cases])
    return method


def stored(kind, projected):
    return STORED / "v1" / f"{kind.__name__.lower()}{'_projected' * projected}.json"


@pytest.mark.parametrize(("kind", "projected"), CASES)
def test_a_stored_state_goes_on_as_an_unbroken_run(kind, projected):
    method, whole = read_state(stored(kind, projected)), fresh(kind, projected).run(SCORES, X)
    assert method.run(SCORES[40:], X[40:]).thresholds.tolist() == whole.thresholds[39:].tolist()
    assert (method.account.rounds, method.account.misses) == (79, whole.misses)


@pytest.mark.parametrize(("kind", "projected"), CASES)
@pytest.mark.parametrize("cases", [0, 1, 2, 5, 33])
def test_saving_loses_nothing(kind, projected, cases, tmp_path):
    write_state(fresh(kind, projected, cases), tmp_path / "state.json")
    method = read_state(tmp_path / "state.json")
    method.run(SCORES[cases:], X[cases:])
    assert method.state() == fresh(kind, projected, 80).state()


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value))[:1]:
            yield from places(value[key], (*path, key))


def test_any_missing_or_mistyped_part_is_refused():
    text = stored(OLCPHedge, True).read_text()
    for *path, last in list(places(json.loads(text)))[1:]:
        for spoil in (lambda x, key: x.pop(key), lambda x, key: x.__setitem__(key, {"a": "b"})):
            part = state = json.loads(text)
            for key in path:
                part = part[key]
            spoil(part, last)
            with pytest.raises(InputError, match=r"saved (online )?state"):
                resume(state)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "upgrade certcp"),
        ({"level": {"value": "7", "lower": "0", "upper": "0"}}, "cannot be reached"),
        ({"level": {"value": "1/2", "lower": "0", "upper": "0"}}, "does not follow"),
        ({"scores": ["nan"] * 8}, "not a number"),
        ({"counts": {"rounds": 39, "misses": 9, "infinite": 31, "empty": 0}}, "contradict"),
    ],
)
def test_a_state_that_no_run_could_have_left_is_refused(change, words):
    with pytest.raises(InputError, match=words):
        resume(json.loads(stored(ACI, False).read_text()) | change)


@pytest.mark.parametrize("discount", [1e308, 10**400], ids=["huge", "past floats"])
def test_a_discount_above_one_is_refused(discount):
    state = OLCPHedge(0.1).state()
    state["hedge"]["discount"] = discount
    with pytest.raises(InputError, match="damaged"):
        resume(state)


def test_only_a_method_can_be_saved(tmp_path):
    with pytest.raises(InputError, match="not an online method"):
        write_state(ACI(0.1).run(SCORES), tmp_path / "state.json")


@pytest.mark.parametrize("kind", [OLCP, OLCPHedge])
def test_covariates_are_matched_by_name(kind):
    rng = np.random.default_rng(0)
    scores, X = rng.random(60), pd.DataFrame(rng.random((60, 2)) * [1, 100], columns=["a", "b"])
    whole, first = kind(0.2, window=20).run(scores, X.to_numpy()), kind(0.2, window=20)
    first.run(scores[:30], X[:30])
    state = json.loads(json.dumps(first.state()))
    rest = resume(state).run(scores[30:], X[["b", "a"]][30:])
    assert rest.thresholds.tolist() == whole.thresholds[-30:].tolist()
    assert resume(state).threshold(X.iloc[30][["b", "a"]]) == whole.thresholds[-30]
    with pytest.raises(InputError, match="pass the same ones"):
        resume(state).run(scores[30:], X[30:].rename(columns={"a": "c"}))
    with pytest.raises(InputError, match="names do not fit"):
        resume(state | {"covariate_names": ["a"]})


def test_the_command_resumes_by_name(run, folder):
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.random((99, 4)) * [1, 1, 99, 1], columns=["score", *"abc"]).to_csv("a.csv")
    run("online", "run", "a.csv", "--alpha", 0.1, "--x", "a,b", "--save", "s.json")

    def resumed(*options):
        status = run(
            "online", "run", "a.csv", "--resume", "s.json", "-o", "log.csv", *options
        ).status
        return status or pd.read_csv("log.csv")["threshold"].tolist()

    assert resumed("--x", "a,b") == resumed("--x", "B,a") == resumed() != 2
    assert resumed("--x", "a,c") == 2
