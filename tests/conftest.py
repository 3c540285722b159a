"""Settings and fixtures for every test."""

from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from certcp.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capfd):
    """Run the command line in this process: run("rank", "--n", 9, ...)."""

    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return Run(status, *capfd.readouterr())

    return call


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Work in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
