"""Running Coq and make."""

import subprocess
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
LIBRARY = ROOT / "proofs" / "coq"
SOURCES = sorted(path for path in LIBRARY.glob("*/*.v") if path.parent.name != "build")


def execute(folder, *command):
    both = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=folder, text=True, timeout=900, **both)


def make(folder, *targets):
    return execute(folder, "make", *targets)


class Coq(NamedTuple):
    library: Path
    folder: Path

    def attempt(self, script, name="Script"):
        (path := self.folder / f"{name}.v").write_text(script)
        places = "-Q", self.library, "Certcp", "-Q", self.folder, "Scratch"
        return execute(self.folder, "coqc", "-q", "-noglob", "-w", "-all", *places, path)

    def output(self, script, name="Script"):
        done = self.attempt(script, name)
        assert done.returncode == 0, done.stdout[-3000:]
        return done.stdout
