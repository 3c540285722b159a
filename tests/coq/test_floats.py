"""The float proofs are about the shipped code, and fail if it goes wrong."""

import ast

import pytest

from certcp.exact.floats import LN2
from proofs.coq.floats import translate


def test_the_translation_is_current():
    assert translate.TARGET.read_text() == translate.kernel(), (
        "run: python -m proofs.coq.floats.translate"
    )


@pytest.mark.parametrize("code", ["math.exp(y)", "y**2", "-y", "y if y else x"])
def test_python_with_no_translation_is_refused(code):
    with pytest.raises(ValueError, match="no translation"):
        translate.term(ast.parse(code, mode="eval").body)


@pytest.mark.parametrize(
    ("proof", "right", "wrong"),
    [
        ("Exponential", translate.exactly(1 / 479001600), translate.exactly(1 / 47900160)),
        ("Exponential", translate.exactly(LN2), translate.exactly(LN2 + 2**-53)),
        ("Exponential", "Rabs x + 8", "Rabs x + 1"),
        ("ExactProduct", "134217729", "134217728"),
    ],
    ids=["a coefficient", "ln 2", "the promised bound", "the splitter"],
)
def test_a_wrong_constant_breaks_the_proof(coq, proof, right, wrong):
    kernel = translate.kernel()
    assert kernel.count(right) == 1
    coq.output(kernel.replace(right, wrong), "Kernel")
    script = translate.TARGET.with_stem(proof).read_text().replace("From Certcp", "From Scratch")
    failed = coq.attempt(script)
    assert failed.returncode == 1
    assert "tactic" in failed.stdout.lower(), "a step of the proof must fail, not the set-up"
