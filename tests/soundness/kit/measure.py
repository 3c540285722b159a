"""Measure the test kit as one measures a test suite: python -m tests.soundness.kit.measure

Each mutant of each right implementation gets its true verdict from `truth`, and the kit's verdict
under the default options. It fails if an invalid mutant gets another verdict, or if a right
implementation fails.
"""

import argparse
import json
import multiprocessing
import resource
import signal
import sys
import warnings
from collections import Counter
from functools import cache

from certcp.testing import engine
from certcp.testing.asking import Asking
from certcp.testing.callers import FunctionCaller
from certcp.testing.diagnosis import answers_nothing
from certcp.testing.functions import load_check
from tests.soundness.kit import truth
from tests.soundness.kit.mutants import mutants_of, originals

SECONDS = 2
"""For one call, in place of the kit's 20, since many mutants never end."""


@cache
def probes(name):
    check = load_check(name)
    return engine.probes_of(check, check.options())


def kit_verdict(mutant):
    """The verdict alone, which the first invalid answer settles, without naming the causes."""
    asking, worst = Asking(FunctionCaller(mutant.build()), SECONDS), 0
    for trial in asking.each(probes(mutant.check)):
        if (worst := max(worst, trial.severity)) == 2:
            break
    refused = answers_nothing(asking.trials.values())
    return "invalid" if refused else ("exact", "conservative", "invalid")[worst]


class TooSlow(BaseException):
    pass


def true_verdict(mutant):
    def stop(*_):
        raise TooSlow

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, 8)
    try:
        return truth.verdict(mutant.check, mutant.build())
    except TooSlow:
        return "too slow", None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def judged(mutant):
    resource.setrlimit(resource.RLIMIT_AS, (6 << 30, 6 << 30))
    warnings.simplefilter("ignore")
    true, shown = true_verdict(mutant)
    return true, kit_verdict(mutant), " ".join(repr(shown).split())[:300]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help="default: all")
    parser.add_argument("--part", choices=["held-out", "seen", "both"], default="both")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    counts, failed = Counter(), False
    for check in options.checks or dict.fromkeys(x.check for x in originals()):
        right = [x for x in originals() if x.check == check]
        chosen = [x for original in right for x in mutants_of(original)]
        chosen = [x for x in chosen if options.part != ("seen" if x.held_out else "held-out")]
        probes(check), truth.cases(check)  # Built once, before the workers fork.
        with multiprocessing.get_context("fork").Pool(options.jobs) as pool:
            for x, (true, kit, shown) in zip(
                right + chosen, pool.imap(judged, right + chosen), strict=True
            ):
                part = "right code" if x in right else "held out" if x.held_out else "seen"
                counts[part, true, kit] += 1
                missed = kit != "exact" if x in right else true == "invalid" != kit
                failed |= missed
                if true != kit or missed:
                    print(json.dumps([missed, x.function, x.change, true, kit, shown]), flush=True)
        probes.cache_clear(), truth.cases.cache_clear()
    print("| Part | By the search | By the kit | Count |\n|---|---|---|--:|")
    for key, count in sorted(counts.items()):
        print(f"| {' | '.join(key)} | {count} |")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
