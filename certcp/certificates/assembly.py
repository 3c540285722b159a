"""Join the checker's parts into the one file that third parties get."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

from certcp.errors import InputError, brief

_PARTS = Path(__file__).parents[1] / "checker_parts"
_ENTRY = "entry"


def checker_source(kind: str | None = None) -> str:
    """The whole checker, or only what a claim of this kind needs."""
    texts = {x.stem: x.read_text("utf-8") for x in sorted(_PARTS.glob("[!_]*.py"))}
    chosen = [x for x in texts if kind is None or f'KINDS["{kind}"] =' in texts[x]]
    if not chosen:
        raise InputError(f"no claim has the kind {brief(kind)}; a later certcp may know it")
    needs: dict[str, list[str]] = {}
    bodies: dict[str, list[ast.stmt]] = {}
    chosen += [] if _ENTRY in chosen else [_ENTRY]
    for name in chosen:  # The list grows as it is read.
        bodies[name] = ast.parse(texts[name]).body
        needs[name] = [
            x.module or "" for x in bodies[name] if isinstance(x, ast.ImportFrom) and x.level
        ]
        chosen += [other for other in needs[name] if other not in chosen]
    order = [x for x in TopologicalSorter(needs).static_order() if x != _ENTRY] + [_ENTRY]
    modules, sections = defaultdict[str, set[str]](set), []
    for name in order:
        title, *rest = bodies[name]
        imports = [x for x in rest if isinstance(x, ast.Import | ast.ImportFrom)]
        for line in imports:
            if isinstance(line, ast.Import) or not line.level:
                modules[getattr(line, "module", "")].update(alias.name for alias in line.names)
        code = "\n".join(texts[name].split("\n")[[title, *imports][-1].end_lineno :])
        heading = "Entry points." if name == _ENTRY else _docstring(texts[name])
        sections.append(f"# {heading}\n{code}")
    head = [f"import {module}" for module in sorted(modules.pop(""))]
    head += [f"from {x} import {', '.join(sorted(modules[x]))}" for x in sorted(modules)]
    return (
        f'"""{_docstring(texts[_ENTRY])}"""\n\n' + "\n".join(head) + "\n\n" + "\n\n".join(sections)
    )


def _docstring(text: str) -> str:
    return text.split('"""')[1]
