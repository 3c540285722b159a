"""The index of proofs/ is current, and every proof that a docstring names exists."""

import re

import pytest

from proofs import index

CITATION = re.compile(r"\bProofs?:\s+([\w-]+(?:,\s+[\w-]+)*)")


def missing_from(text):
    cited = {name for names in CITATION.findall(text) for name in re.split(r",\s+", names)}
    return {
        name for name in cited if not (index.FOLDER / f"test_{name.replace('-', '_')}.py").exists()
    }


def test_the_index_is_current():
    assert index.README.read_text("utf-8") == index.page(), "run: python -m proofs.index"


def test_every_entry_is_filled_in_and_has_a_check():
    for entry in index.entries():
        assert all([entry.title, *entry.sections.values(), entry.checks]), entry.name


def test_an_entry_without_its_sections_is_refused(tmp_path):
    path = tmp_path / "test_bare.py"
    path.write_text('"""A title.\n\nStatement: Only this."""')
    with pytest.raises(ValueError, match="needs these sections"):
        index.read(path)


def test_every_cited_proof_exists():
    sources = (index.FOLDER.parent / "certcp").rglob("*.py")
    missing = {path: missing_from(path.read_text("utf-8")) for path in sources}
    assert {path: names for path, names in missing.items() if names} == {}


def test_an_unknown_name_is_noticed():
    assert missing_from("Proofs: split-coverage,\n    no-such-proof.") == {"no-such-proof"}
