"""Exact coverage beside a plain loop over every permutation."""

import math
from fractions import Fraction
from itertools import permutations

import certcp
from tests.benchmarks.timing import HEADER, compare, duration, seconds


def covers(calibration, test):
    return test <= sorted(calibration)[-2]


def plain(bag):
    hits = sum(covers(order[:-1], order[-1]) for order in permutations(bag))
    return Fraction(hits, math.factorial(len(bag)))


def main():
    print(HEADER)
    for name, bag, symmetric in (
        ("9 distinct points", range(9), False),
        ("9 points, one tie", [0, *range(8)], False),
        ("9 points in three ties", [1, 2, 3] * 3, False),
        ("9 distinct points, symmetric", range(9), True),
    ):

        def ours(bag=bag, symmetric=symmetric):
            return certcp.exact_coverage(covers, bag, symmetric=symmetric)

        assert ours() == plain(bag)
        compare(name, ours, lambda bag=bag: plain(bag), None, repeats=3)
    die = dict.fromkeys(range(6), 1)
    print("\n| Work | certcp |\n|---|--:|")
    for name, work in (
        ("All 9! orderings (target: 2 s)", lambda: certcp.exact_coverage(covers, range(9))),
        (
            "5,000 points, symmetric",
            lambda: certcp.exact_coverage(covers, range(5000), symmetric=True),
        ),
        ("Worst ties of 8 points", lambda: certcp.worst_ties(covers, 8)),
        (
            "Worst ties of 14 points, symmetric",
            lambda: certcp.worst_ties(covers, 14, symmetric=True),
        ),
        ("7 dice", lambda: certcp.iid_law(sum, die, 7)),
        ("20 dice, symmetric", lambda: certcp.iid_law(sum, die, 20, symmetric=True)),
    ):
        print(f"| {name} | {duration(seconds(work))} |", flush=True)


if __name__ == "__main__":
    main()
