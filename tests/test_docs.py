"""The examples in the README and the manual run, and print what they show.

``pycon`` blocks are doctests, sharing one namespace on each page. In ``console`` blocks, each
``$ certcp`` line runs; ``...`` in its output stands for any text. Both run in a scratch folder
that holds a copy of ``docs/examples``.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    return re.findall(r"^```(pycon|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda x: x.stem)
def test_examples(page, run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, text in blocks(page):
        if kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            report = []
            doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
            assert not report, "".join(report)
            names = test.globs
            continue
        for example in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.M)[1:]:
            command, _, shown = example.partition("\n")
            program, *arguments = shlex.split(command)
            assert program == "certcp", "show other programs in an sh block"
            result = run(*arguments)
            printed = result.out + result.err
            assert doctest.OutputChecker().check_output(shown, printed, FLAGS), (command, printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda x: x.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
