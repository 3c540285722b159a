"""Nothing is admitted, and each theorem rests on just the axioms that assumptions.txt lists."""

import re
from pathlib import Path

import pytest

from proofs import index
from tests.coq.running import SOURCES

PINNED = Path(__file__).with_name("assumptions.txt")
ESCAPES = re.compile(
    r"\b(Admitted|admit|give_up|Abort|Axioms?|Parameters?|Conjecture|Declare|bypass_check"
    r"|(Guard|Positivity|Universe) Checking)\b"
)
PRIMITIVES = {  # What Coq's standard library states about the machine's own numbers.
    "PrimInt63": "machine-integers",
    "Uint63": "machine-integers",
    "PrimFloat": "machine-floats",
    "FloatAxioms": "machine-floats",
}


def assumptions(coq, preamble, theorems):
    """One line for each theorem, with the axioms that Coq prints for it."""
    printed = coq.output(preamble + "".join(f"\nPrint Assumptions {name}." for name in theorems))
    _, *answers = re.split(r"^(?:Axioms:|Closed under the global context)$", printed, flags=re.M)
    lines = []
    for name, answer in zip(theorems, answers, strict=True):
        axioms = re.findall(r"^[^\s:]+", answer, re.M)
        names = {PRIMITIVES.get(x.partition(".")[0], x.rpartition(".")[2]) for x in axioms}
        lines.append(f"{name}: {' '.join(sorted(names)) or 'none'}")
    return lines


@pytest.mark.parametrize("part", ["theorems", "checker", "floats", "measures"])
def test_each_theorem_has_its_pinned_assumptions(coq, part):
    paths = [path for path in SOURCES if path.parent.name == part]
    theorems = [
        f"{path.stem}.{name}"
        for path in paths
        for name in re.findall(r"^(?:Theorem|Corollary) (\w+)", path.read_text(), re.M)
    ]
    modules = [path.stem for path in paths]
    found = assumptions(coq, f"From Certcp Require {' '.join(modules)}.", theorems)
    print(*found, sep="\n")
    assert found == [x for x in PINNED.read_text().splitlines() if x.partition(".")[0] in modules]


def test_an_admitted_lemma_would_show(coq):
    script = "Lemma wish : False. Admitted. Lemma use : 0 = 1. Proof. destruct wish. Qed."
    assert assumptions(coq, script, ["use"]) == ["use: wish"]


def test_no_file_goes_round_the_kernel():
    found = {path.name: ESCAPES.findall(path.read_text()) for path in SOURCES}
    assert found
    assert {name: words for name, words in found.items() if words} == {}


def test_the_index_marks_each_entry_that_a_file_names():
    named = sum(path.read_text().count("Entry ") for path in SOURCES)
    assert set(index.in_coq()) <= {entry.name for entry in index.entries()}
    assert index.page().count("**In [Coq]") == named > 0
