"""The checker, whose status on every small claim must be that of the second checker.

An input is a certificate, then perhaps a zero byte and its data file.
"""

import json
import random
from contextlib import suppress

import atheris

from certcp import checker
from tests.certificates import second_checker, variants
from tests.certificates.examples import FIXTURES
from tests.certificates.second_reader import Malformed, TooLarge, read

# The real limits allow minutes of honest work, which could not be told from a hang.
checker.MAX_EFFORT, checker.MAX_TERMS, checker.MAX_SHARPNESS = 10**5, 10**4, 20

WORDS = ['"delta": "0.5",', '"above": "1",', '"ceiling": "1",', "inf", "1e-9", "1/3", "null", "[]"]


def joined(text, table):
    return text if table is None else text + b"\0" + table


def parts(data):
    text, zero, table = data.partition(b"\0")
    return text, table if zero else None


SEEDS = [joined(*pair) for pair in variants.seeds()]


def seeds():
    return SEEDS + [path.read_bytes() for path in sorted(FIXTURES.glob("*/*.json"))]


def mutate(data, max_size, seed):
    """Mostly change the values of a well-formed file; otherwise change any bytes."""
    rng = random.Random(seed)
    if rng.random() < 0.8:
        for start in (data, rng.choice(SEEDS))[rng.random() < 0.3 :]:
            with suppress(Malformed, TooLarge):
                read(*parts(start))
                return joined(*variants.vary(*parts(start), rng))[:max_size]
    return atheris.Mutate(data, max_size)


def check(data):
    text, table = parts(data)
    try:
        checker.check(text, table)
        status = 0
    except checker.PastLimit:
        return "past a limit"
    except checker.Rejected as error:
        status = error.status
    try:
        due = second_checker.status(text, table)
    except TooLarge:
        return "too large to judge"
    assert status == due, f"the checker gives the status {status}, and its judge {due}"
    if status == 2:
        return "malformed"
    return f"{('true', 'false')[status]} {json.loads(text.decode('utf-8-sig'))['claim']['kind']}"
