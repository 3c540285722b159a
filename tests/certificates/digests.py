"""python -m tests.certificates.digests rewrites DIGESTS, which is published with each release."""

import hashlib
import tomllib
from functools import cache
from pathlib import Path

from certcp import checker
from certcp.certificates.assembly import checker_source

ROOT = Path(__file__).parents[2]
DIGESTS = ROOT / "DIGESTS"


def digest(content):
    return hashlib.sha256(content).hexdigest()


@cache
def listing():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    paths = [ROOT / "certcp/checker.py", ROOT / "certcp/certificates/coq/Makefile"]
    for name in project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]:
        paths += sorted((ROOT / name).glob("*.v")) if (ROOT / name).is_dir() else [ROOT / name]
    lines = [
        f"# SHA-256 digests of certcp {project['project']['version']}. See docs/packs.md.",
        "# The whole checker, and the Coq library. In the release's source: sha256sum -c DIGESTS",
        *(f"{digest(x.read_bytes())}  {x.relative_to(ROOT).as_posix()}" for x in paths),
        "# The checker.py of a pack, which has only what one kind of claim needs.",
        *(f"# {digest(checker_source(kind).encode())}  {kind}" for kind in sorted(checker.KINDS)),
    ]
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    DIGESTS.write_text(listing(), "utf-8", newline="\n")
