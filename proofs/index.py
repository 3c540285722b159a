"""Writes the index in proofs/README.md from the entries' docstrings: python -m proofs.index."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
README = FOLDER / "README.md"
MARK = "<!-- The rest is written by `python -m proofs.index`. -->\n"
SECTIONS = ("Topic", "Statement", "Assumptions", "Proof", "Checked")
FIRST_TOPICS = ("Exchangeable scores", "I.i.d. scores", "What fails")


class Entry(NamedTuple):
    name: str
    path: Path
    title: str
    sections: dict[str, str]
    checks: list[str]


def read(path: Path) -> Entry:
    module = ast.parse(path.read_text("utf-8"))
    title, *parts = re.split(
        rf"^({'|'.join(SECTIONS)}):", ast.get_docstring(module) or "", flags=re.M
    )
    if tuple(parts[::2]) != SECTIONS:
        raise ValueError(f"the docstring of {path} needs these sections, in order: {SECTIONS}")
    return Entry(
        path.stem.removeprefix("test_").replace("_", "-"),
        path,
        " ".join(title.split()),
        {name: " ".join(text.split()) for name, text in zip(SECTIONS, parts[1::2], strict=True)},
        [x.name for x in module.body if isinstance(x, ast.FunctionDef) and x.name[:5] == "test_"],
    )


def entries() -> list[Entry]:
    return [read(path) for path in sorted(FOLDER.glob("test_*.py"))]


def page() -> str:
    """The README with its index brought up to date."""
    rows: dict[str, list[str]] = {topic: [] for topic in FIRST_TOPICS}
    for entry in sorted(entries(), key=lambda entry: entry.sections["Topic"]):
        cells = f"[{entry.name}]({entry.path.name})", entry.title, entry.sections["Checked"]
        row = " | ".join(re.sub(r"([|*])", r"\\\1", cell) for cell in cells)
        rows.setdefault(entry.sections["Topic"].rstrip("."), []).append(f"| {row} |\n")
    header = "| Entry | Says | Checked by machine |\n|---|---|---|\n"
    tables = [f"\n## {topic}\n\n{header}{''.join(lines)}" for topic, lines in rows.items() if lines]
    return README.read_text("utf-8").partition(MARK)[0] + MARK + "".join(tables)


if __name__ == "__main__":
    README.write_text(page(), "utf-8")
