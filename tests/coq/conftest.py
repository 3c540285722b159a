"""The built library. Without Coq these tests are skipped, unless CERTCP_REQUIRE_COQ is set."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.coq.running import LIBRARY, Coq, make

PACKAGES = ("Bignums", "Flocq", "Interval", "mathcomp/zify", "mathcomp/analysis")


def is_installed():
    if not (shutil.which("coqc") and shutil.which("make")):
        return False
    version, where = (
        subprocess.check_output(["coqc", option], text=True).strip()
        for option in ("-print-version", "-where")
    )
    packages = (Path(where, "user-contrib", name) for name in PACKAGES)
    return version.startswith("8.16") and all(map(Path.is_dir, packages))


@pytest.fixture(scope="session")
def library():
    """One process builds it while the others wait. .ci/run holds the same lock as it installs."""
    if not (os.environ.get("CERTCP_REQUIRE_COQ") or is_installed()):
        pytest.skip("Coq 8.16 or one of its libraries is missing; see docs/coq.md")
    import fcntl

    with (LIBRARY / "Makefile").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        built = make(LIBRARY)
    assert built.returncode == 0, built.stdout
    return LIBRARY / "build"


@pytest.fixture
def coq(library, tmp_path):
    return Coq(library, tmp_path)
