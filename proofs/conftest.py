"""Every check does its own ball arithmetic at one generous precision."""

import pytest

from certcp.exact.balls import precision
from proofs.support.balls import BITS


@pytest.fixture(autouse=True)
def _precise():
    with precision(BITS):
        yield
