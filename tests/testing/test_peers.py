"""The kit on other libraries. What it must find is worked out from their answers of the day."""

import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from certcp import testing

pytest.importorskip("mapie")
pytest.importorskip("crepes")
SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "examples" / "make_peers.py"))
BAG = """4 33 52 69 72 89 96 117 210 234 241 251 266 269 297 329 334 396 397 439 444 505 540 548
610 628 645 646 678 690 766 801 808 857 863 872 903 908 916 962"""


@pytest.mark.filterwarnings("ignore")
def test_the_shortest_interval_of_mapie():
    """MAPIE 1.6 covers 27 of these 40."""
    fn, bag, covered = SCRIPT["mapie_shortest_unbounded"], np.array(BAG.split(), float), 0
    for held, y in enumerate(bag):
        lower, upper = fn(None, None, np.zeros((39, 1)), np.delete(bag, held), [[0]], 0.8)
        covered += int(lower <= y <= upper)
    if covered >= 32:
        pytest.skip("this MAPIE covers the bag")
    worst = testing.check_procedure(fn, confidence=True, min_n=39, max_n=39, alphas=0.2).findings[0]
    assert worst.verdict == "invalid"
    assert worst.coverage <= Fraction(covered, 40)


@pytest.mark.parametrize("peer", SCRIPT["PEERS"] + SCRIPT["RECIPES"], ids=lambda x: x[2].__name__)
def test_each_wrapper_gives_answers_that_the_kit_can_read(peer):
    title, check, fn, options = peer
    small = {"min_n": 5, "max_n": 5} | ({} if check == "p_value" else {"alphas": 0.5})
    if check != "procedure":
        row = SCRIPT["row"](title, check, fn, options | small)
        assert "unreadable" not in row
        assert "no-answer" not in row
    else:
        X, y = np.zeros((99, 1)), np.arange(99.0)
        lower, upper = fn(X, y, X, y, X[:1], 0.8)
        assert lower < 49 < upper
