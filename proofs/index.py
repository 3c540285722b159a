"""Reads the entries' docstrings. python -m proofs.index rewrites the index in proofs/README.md."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
README = FOLDER / "README.md"
MARK = "<!-- The rest is written by `python -m proofs.index`. -->\n"
SECTIONS = ("Topic", "Statement", "Assumptions", "Proof", "Checked")
FIRST_TOPICS = ("Exchangeable scores", "I.i.d. scores", "What fails")
COQ_ENTRY = re.compile(r"^ +Entry ([\w-]+): (.+?)(?: \*\))?$", re.M)


class Entry(NamedTuple):
    name: str
    path: Path
    title: str
    text: str
    sections: dict[str, str]
    checks: list[str]


def read(path: Path) -> Entry:
    module = ast.parse(path.read_text("utf-8"))
    text = ast.get_docstring(module) or ""
    title, *parts = re.split(rf"^({'|'.join(SECTIONS)}):", text, flags=re.M)
    if tuple(parts[::2]) != SECTIONS:
        raise ValueError(f"the docstring of {path} needs these sections, in order: {SECTIONS}")
    return Entry(
        path.stem.removeprefix("test_").replace("_", "-"),
        path,
        " ".join(title.split()),
        text[text.index("Statement:") :],
        {name: " ".join(part.split()) for name, part in zip(SECTIONS, parts[1::2], strict=True)},
        [x.name for x in module.body if isinstance(x, ast.FunctionDef) and x.name[:5] == "test_"],
    )


def entries() -> list[Entry]:
    return [read(path) for path in sorted(FOLDER.glob("test_*.py"))]


def in_coq() -> dict[str, tuple[Path, str]]:
    """For each entry that a Coq file names in its heading: that file, and what it proves."""
    paths = sorted(path for path in FOLDER.glob("coq/*/*.v") if path.parent.name != "build")
    return {
        name: (path.relative_to(FOLDER), words)
        for path in paths
        for name, words in COQ_ENTRY.findall(path.read_text("utf-8"))
    }


def by_topic() -> dict[str, list[Entry]]:
    topics: dict[str, list[Entry]] = {topic: [] for topic in FIRST_TOPICS}
    for entry in sorted(entries(), key=lambda entry: entry.sections["Topic"]):
        topics.setdefault(entry.sections["Topic"].rstrip("."), []).append(entry)
    return topics


def page() -> str:
    """The README with its index brought up to date."""
    lines, proved = [introduction() + MARK], in_coq()
    for topic, members in by_topic().items():
        lines.append(f"\n## {topic}\n\n| Entry | Says | Checked by machine |\n|---|---|---|\n")
        for entry in members:
            cells = f"[{entry.name}]({entry.path.name})", entry.title, entry.sections["Checked"]
            row = " | ".join(re.sub(r"([|*])", r"\\\1", cell) for cell in cells)
            if entry.name in proved:
                path, words = proved[entry.name]
                row += f" **In [Coq]({path.as_posix()}):** {words}"
            lines.append(f"| {row} |\n")
    return "".join(lines)


def manual_page() -> str:
    """Every written proof, for the manual's site."""
    parts, proved = [introduction().partition("## Adding an entry")[0]], in_coq()
    for topic, members in by_topic().items():
        parts.append(f"## {topic}")
        for entry in members:
            paragraphs = [entry.title, *entry.text.split("\n\n")]
            if entry.name in proved:
                path, words = proved[entry.name]
                paragraphs.append(f"In Coq, `proofs/{path.as_posix()}` proves: {words}")
            parts += [f"### {entry.name}", *map(as_markdown, paragraphs)]
    return "\n\n".join(parts)


def as_markdown(paragraph: str) -> str:
    """An indented display stays as it is. In prose, mathematical signs are not markup."""
    if paragraph.startswith("    "):
        return paragraph
    escaped = re.sub(r"(`[^`]*`)|[-+*_<>|$\[\]]", lambda x: x[1] or "\\" + x[0], paragraph)
    return re.sub(rf"^({'|'.join(SECTIONS)}):", r"**\1.**", escaped)


def introduction() -> str:
    return README.read_text("utf-8").partition(MARK)[0]


if __name__ == "__main__":
    README.write_text(page(), "utf-8")
