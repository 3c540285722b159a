"""The two checkers give the same status to true, false and malformed claims of every kind."""

import json
import random
from collections import Counter
from contextlib import suppress

import pytest

from certcp import checker
from tests.certificates import second_checker, variants
from tests.certificates.statuses import status_of

SEEDS = list(variants.seeds())


@pytest.mark.parametrize("kind", checker.KINDS)
def test_the_second_checker_agrees(kind):
    rng, seen = random.Random(kind), Counter()
    seeds = [pair for pair in SEEDS if json.loads(pair[0])["claim"]["kind"] == kind]
    for _ in range(100):
        text, data = variants.vary(*rng.choice(seeds), rng)
        with suppress(second_checker.TooLarge):
            due, found = second_checker.status(text, data), status_of(text, data)
            assert found in (due, "limit"), (text, data)
            seen[found] += 1
    assert min(seen[status] for status in range(3)) >= 3
