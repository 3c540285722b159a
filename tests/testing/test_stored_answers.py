"""Answers to the default vectors of each release are still judged, against those vectors."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from certcp.testing.engine import probes_of
from certcp.testing.functions import check_names, load_check
from certcp.testing.protocol import request
from certcp.testing.values import to_json

RELEASED = json.loads(Path(__file__).with_name("released_vectors.json").read_text("utf-8"))
"""For each release and check, the start of the SHA-256 of the vectors' sorted ids."""


def answers(probes):
    return {request(probe.arguments).id: probe.expected for probe in probes}


def of_0_2(name):
    check = load_check(name)
    return answers(probe for probe in check.probes(check.options()) if not probe.infinite)


def digest(ids):
    return hashlib.sha256(" ".join(sorted(ids)).encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", RELEASED["0.2.0"])
def test_the_boundaries_are_the_vectors_of_0_2(name):
    assert digest(of_0_2(name)) == RELEASED["0.2.0"][name]


@pytest.mark.parametrize("name", [x for x in check_names() if load_check(x).one_call])
def test_the_default_vectors_are_those_of_0_3(name):
    """A release that changes them must go on judging answers to these."""
    check = load_check(name)
    assert digest(answers(probes_of(check, check.options()))) == RELEASED["0.3.0"][name]


def test_they_are_the_same_without_the_processors_extensions():
    """NumPy sorts by another method for each."""
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    plain = os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(found)}
    code = f"import runpy; runpy.run_path({__file__!r})"
    code += "['test_the_default_vectors_are_those_of_0_3']('p_value')"
    assert subprocess.run([sys.executable, "-c", code], env=plain).returncode == 0


@pytest.mark.parametrize("name", ["threshold", "min_size"])
def test_answers_to_0_2_are_judged_whole(name, run, tmp_path):
    replies = [{"id": key, "answer": to_json(x)} for key, x in of_0_2(name).items()]

    def judged(some):
        (tmp_path / "answers.json").write_text(json.dumps(some))
        return run("check", tmp_path / "answers.json", "--check", name)

    result = judged(replies)
    assert (result.status, "Not judged: the search" in result.out) == (0, True)
    assert judged([*replies[:-1], {**replies[-1], "answer": -1}]).status == 1
    assert "no answer to 1 of" in judged(replies[1:]).err
