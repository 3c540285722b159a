"""The result of a file of deployments for CI: as JUnit XML, and as Markdown."""

import re
from xml.etree import ElementTree

from certcp.deployments.links import sentence
from certcp.deployments.result import HEADER, Deployments
from certcp.reports.words import printable

_MARKS = re.compile(r"[\\`*_\[\]<>|~&$@#!]|:(?! )|(?<=www)\.", re.I)
"""Those that start emphasis, code, links, HTML, cells, formulas, mentions or emoji."""


def junit(result: Deployments, title: str) -> bytes:
    """A test for each deployment. One that is undecided fails too, as it does in the status."""
    failures = sum(not x for x in result.chains.values())
    counts = {"tests": str(len(result.deployments)), "failures": str(failures), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=printable(title), skipped="0")
    for name, own in result.chains.items():
        case = ElementTree.SubElement(suite, "testcase", classname="certcp", name=printable(name))
        if own:
            ElementTree.SubElement(case, "system-out").text = _lines(str(own))
        else:
            why = {"type": str(own.verdict), "message": printable(sentence(own.words))}
            ElementTree.SubElement(case, "failure", why).text = _lines(str(own))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def markdown(result: Deployments, title: str, notes: list[str]) -> bytes:
    """The headline, a table of several deployments, and then the lines that decide each."""
    blocks = [f"# {_as_text(title)}", f"**{_as_text(result.headline)}**"]
    several = len(result.chains) > 1
    if several:
        rows = [HEADER, ["---"] * len(HEADER), *(map(_as_text, row) for row in result.table())]
        blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    blocks += [f"Note: {_as_text(note)}" for note in notes]
    for name, own in result.ranked():
        headline, _, rest = str(own).partition("\n\n")
        lines = _lines(rest)
        fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", lines)])))
        blocks.append(f"## {_as_text(name)}")
        if several:
            blocks.append(_as_text(headline))
        blocks.append(f"{fence}text\n{lines}\n{fence}")
    return ("\n\n".join(blocks) + "\n").encode()


def _as_text(words: str) -> str:
    return _MARKS.sub(r"\\\g<0>", printable(words))


def _lines(report: str) -> str:
    """XML has no way to write a control character."""
    return "\n".join(map(printable, report.split("\n")))
