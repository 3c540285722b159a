"""Ranks, sizes and table cells against integers:  python -m tests.soundness.compare"""

import argparse
import random
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager
from pkgutil import resolve_name
from unittest.mock import patch

import numpy as np

from tests.soundness.cases import ROUND

ROUTES = {  # A function on each route, and how many times one of its results counts.
    "normal bound, singly": ("binomial.quantiles.confirmed_by_normal", bool),
    "normal bound, in arrays": ("binomial.quantile_arrays.confirmed_by_normal", np.count_nonzero),
    "continued fraction, singly": ("binomial.quantiles.try_position", lambda x: bool(x[0])),
    "continued fraction, in arrays": (
        "binomial.quantile_arrays.try_position",
        lambda x: x[0].sum(),
    ),
    "mirrored level": ("binomial.quantiles.is_mirrored", bool),
    "rate out of the floats' range": ("binomial.quantiles.in_range", lambda x: not x),
    "lane of a sweep, proved": ("binomial.quantile_grids.sweep", lambda x: x[1].sum()),
    "lane of a sweep, redone": ("binomial.quantile_grids.sweep", lambda x: (~x[1]).sum()),
    "step of a row's stairs": ("binomial.quantile_grids.fewest_trials", len),
    "balls, by continued fraction": ("binomial.tails._Tail._by_fraction", lambda x: 1),
    "balls, by inversion": ("binomial.tails._Tail._by_inversion", lambda x: 1),
    "integers": ("binomial.tails._Tail._fraction", lambda x: 1),
    "exact tie": ("exact.real._climb", lambda x: x == 0),
}


@contextmanager
def counting_routes():
    counts = Counter(dict.fromkeys(ROUTES, 0))

    def counted(route, function, measure):
        def call(*arguments):
            result = function(*arguments)
            counts[route] += int(measure(result))
            return result

        return call

    with ExitStack() as stack:
        for route, (name, measure) in ROUTES.items():
            target = f"certcp.{name}"
            stack.enter_context(patch(target, counted(route, resolve_name(target), measure)))
        yield counts


def compare(seeds, draws=ROUND):
    """How many answers of each kind were compared, and the disagreements."""
    counts, wrong = Counter(), []
    for seed in seeds:
        for family, times in draws.items():
            rng = random.Random(f"{seed} {family.__name__}")
            for kind, question, answer, truth in (x for _ in range(times) for x in family(rng)):
                counts[kind] += 1
                if answer != truth:
                    wrong.append(f"round {seed}, {kind}: {question} gave {answer}, not {truth}")
    return counts, wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0, help="the first round's number")
    options = parser.parse_args()
    with counting_routes() as routes:
        counts, wrong = compare(range(options.seed, options.seed + options.rounds))
    for title, table in (("Answers", counts), ("Routes taken", routes)):
        print(title, *(f"{count:>12,}  {name}" for name, count in table.items()), sep="\n")
    missed = [f"never taken: {route}" for route, count in routes.items() if not count]
    print(*wrong[:20], *missed, f"{counts.total():,} answers, {len(wrong):,} wrong", sep="\n")
    return 1 if wrong or missed else 0


if __name__ == "__main__":
    sys.exit(main())
