"""Verdicts against production itself: generated deployments, run in plain NumPy.

A pass never loses a tie that the rank needs, nor more than one lone score at an end. A deployment
that is right in every arithmetic passes, and so does the k-th float score if it stands alone.
"""

import json
from collections import Counter

import numpy as np
import polars as pl
import pytest

import certcp
from tests.split.audit.deployments import accepted, draw, is_lone, rank, required

KINDS = ["size", "scaled size", "signed", "scaled signed", "quantiles", "label"]
DATA = {
    "tied": (1, np.float64, "csv"),
    "rounded": (3, np.float64, "csv"),
    "full": (None, np.float64, "csv"),
    "tied float32": (1, np.float32, "parquet"),
    "float32": (None, np.float32, "parquet"),
    "float32 as text": (None, np.float32, "csv"),
}


def candidates(deployment, two_ends):
    """Thresholds that people deploy, as text: the float scores at the ranks, and near misses."""
    n, ordered, exact = len(deployment.exact), np.sort(deployment.scores), sorted(deployment.exact)
    k = required(n)
    places = [(n - k) // 2 - 1, (n - k) // 2 - 1 + k] if two_ends else [k - 1]
    *lower, upper = (ordered[place] for place in places)
    yield "own", [*map(str, lower), str(upper)]
    yield "exact", [repr(float(exact[place])) for place in places]
    yield "short", [*map(str, lower), str(np.nextafter(upper, -np.inf))]
    yield "low", [*map(str, lower), str(ordered[places[-1] - 2])]
    yield "clear", [*(str(x - 0.01) for x in lower), str(upper + 0.01)]


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("kind", KINDS)
def test_files(run, tmp_path, kind, data):
    places, dtype, suffix = DATA[data]
    path, claim, seen = tmp_path / f"a.{suffix}", tmp_path / "claim.json", Counter()
    for seed in (0, 1, 3):  # One end, two ends, and a strict rule.
        rng, strict = np.random.default_rng([seed, len(kind), len(data)]), seed == 3
        deployment = draw(rng, kind, places, dtype, n := int(rng.integers(60, 200)))
        getattr(pl.DataFrame(deployment.columns), f"write_{suffix}")(path)
        command = ["audit", path, *deployment.options.split(), "--alpha", "0.1", "--json"]
        command += ["--margin", "--literal=0"]  # Only the arithmetic is in question.
        command += ["--ignore=label"] * (kind == "label") + ["--strict"] * strict
        for name, texts in candidates(deployment, "signed" in kind and seed > 0):
            status, out, err = run(
                *command, f"--threshold={':'.join(texts)}", "--certificate", claim
            )
            if "no certificate" in err:  # By chance, and so it has no certificate.
                assert len(texts) == 2
                continue
            assert status in (0, 1, 3), err
            record, ways, k = json.loads(out), accepted(deployment, texts, strict), required(n)
            best = max(ways, key=rank)
            lost = [
                np.flatnonzero(good & ~mask)
                for way in ways
                if rank(way) < k
                for good, mask in zip(best, way, strict=True)
            ]
            harmless = all(len(x) <= 1 and all(is_lone(deployment, i) for i in x) for x in lost)
            if status == 0:
                assert harmless, (seed, name)
                assert min(map(rank, ways)) >= k - len(texts), (seed, name)
            elif dtype is np.float64 or places is None or name == "clear":
                assert rank(best) < k or not harmless, (seed, name)
            assert run("verify", claim, claim.with_suffix(".scores.csv")).status == 4 * bool(status)
            certified = json.loads(claim.read_text())["claim"]
            assert (int(certified["accepted"]), certified["arithmetic"]) == (
                record["accepted"],
                record["arithmetic"],
            )
            safe = np.ravel(record["safe_threshold"]).tolist()
            assert min(map(rank, accepted(deployment, safe, strict))) >= k
            assert run(*command, f"--threshold={':'.join(safe)}").status == 0
            seen[name, status == 0] += 1
    assert seen["clear", True] == 3
    assert places == 1 or (seen["own", True] >= 2 and seen["low", False] >= 2)


@pytest.mark.parametrize("kind", ["size", "label"])
def test_groups_and_logs_count_as_the_worst_arithmetic_does(run, tmp_path, kind):
    verdicts = set()
    for seed in range(12):
        deployment = draw(np.random.default_rng(seed), kind, 1 + seed % 2, np.float64, 300)
        frame = pl.DataFrame(deployment.columns | {"g": ["a", "b"] * 150})
        frame.write_csv(path := tmp_path / "a.csv")
        text = str(float(sorted(deployment.exact)[272]))
        masks = [mask for (mask,) in accepted(deployment, [text])]
        options = [path, *deployment.options.split(), "--alpha", 0.1, "--threshold", text, "--json"]
        groups = json.loads(run("audit", *options, "--group", "g").out)["groups"]
        log = json.loads(run("holdout", *options, "--n", 999).out)
        assert (log["covered"], log["most_covered"]) == (min(map(sum, masks)), max(map(sum, masks)))
        for start, group in enumerate(groups.values()):
            fewest = min(mask[start::2].sum() for mask in masks)
            passes = group["verdict"] in ("valid", "conservative")
            assert fewest >= required(150) - 1 if passes else fewest < required(150)
            verdicts.add(group["verdict"])
    assert {"valid", "borderline"} <= verdicts


@pytest.mark.parametrize("higher", [False, True])
@pytest.mark.parametrize("given", [np.float32, np.float64, float, str])
@pytest.mark.parametrize("held", [np.float16, np.float32, np.float64])
def test_scores_and_threshold_of_different_types(held, given, higher):
    sign = -1 if higher else 1
    for tenths in range(1, 10):
        scores = (sign * np.repeat([0, tenths / 10, 1], [75, 20, 4])).astype(held)
        threshold = given(sign * tenths / 10)
        audit = certcp.audit_threshold(scores, threshold, 0.1, higher_is_better=higher)
        widened = sign * scores.astype(float) <= sign * float(threshold)
        narrowed = sign * scores <= sign * held(threshold)
        assert audit.passed == (min(widened.sum(), narrowed.sum()) >= 90)
        safe = float(audit.to_dict()["safe_threshold"])
        assert (sign * scores.astype(float) <= sign * safe).sum() == 95
        assert certcp.audit_threshold(scores, audit.safe_threshold, 0.1, higher_is_better=higher)


def test_short_decimals_in_float32_show_by_their_threshold(run, tmp_path):
    for seed in range(6):
        deployment = draw(np.random.default_rng(seed), "size", 3, np.float32, 99)
        pl.DataFrame(deployment.columns).write_csv(path := tmp_path / "a.csv")
        row = np.argsort(deployment.scores)[89]
        options = *deployment.options.split(), "--threshold", deployment.scores[row]
        assert run("audit", path, "--alpha", 0.1, *options).status == 0 or not is_lone(
            deployment, row
        )


def test_a_threshold_past_the_range_of_floats():
    assert certcp.audit_threshold(range(9), "1e400", 0.01).verdict == "invalid"
    assert certcp.audit_threshold(range(9), ("-1e400", "1e400"), 0.2).verdict == "valid"


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_the_value_to_deploy_keeps_a_tie_of_short_decimals_in_float32(run, tmp_path, kind, strict):
    for seed in range(4):
        deployment = draw(np.random.default_rng(seed), kind, 1, np.float32, 299)
        pl.DataFrame(deployment.columns).write_csv(path := tmp_path / "a.csv")
        options = [*deployment.options.split(), "--alpha", 0.1, "--json", *["--strict"] * strict]
        safe = np.ravel(json.loads(run("audit", path, *options).out)["safe_threshold"]).tolist()
        assert min(map(rank, accepted(deployment, safe, strict))) >= required(299) - len(safe)


@pytest.mark.parametrize("tie", [0, 0.3, 3])
def test_the_value_to_deploy_under_a_strict_rule(tie):
    scores = np.repeat([-1, tie, 4], [75, 20, 4])
    safe = certcp.audit_threshold(scores, None, 0.1, strict=True).safe_threshold
    assert [(scores.astype(x) < x(safe)).sum() for x in (np.float32, np.float64)] == [95, 95]
