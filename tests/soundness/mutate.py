"""Mutation testing of certcp/exact and certcp/checker.py:  python -m tests.soundness.mutate

mutmut supplies the mutants. Its runner skips decorated functions and gives each survivor every
test that enters the function, so this one is used instead: pytest collects once, and each mutant
gets a forked process and the tests that reach its line, the likeliest killers first.
"""

import argparse
import gc
import importlib
import multiprocessing
import os
import pkgutil
import random
import resource
import shelve
import signal
import sys
import time
import tomllib
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import coverage
import pytest
from _pytest.runner import runtestprotocol

import certcp
from tests.soundness.mutants import live_functions, mutants_of

ROOT = Path(__file__).parents[2]
TARGETS = [*sorted(ROOT.glob("certcp/exact/*.py")), ROOT / "certcp/checker.py"]
SUITES = [f"tests/{x}" for x in ("exact", "split", "tables", "certificates", "audit", "full")]
PROOFS = [*ROOT.glob("proofs/test_float_*.py"), *ROOT.glob("proofs/test_checker_*.py")]
SUITES += ["tests/soundness", *sorted(str(path.relative_to(ROOT)) for path in PROOFS)]
# Collecting the first starts Polars' threads, which no fork survives. The second is slow to load.
SUITES += ["--ignore=tests/full/test_inputs.py", "--ignore=tests/audit/test_models.py"]
DENSE = ("proofs/", "soundness/", "edges.py")
"""Tests with these in their names make many checks a second, and go first."""
MEMORY = 3 * 2**30


def forked(work, *arguments):
    """What a generator yields, when it runs in a process of its own under a cap on memory."""

    def child():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        for result in work(*arguments):
            sender.send(result)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    sender.close()
    try:
        while True:
            yield receiver.recv()
    except EOFError:
        process.join()


def passes(item):
    signal.alarm(30)  # Ends the process.
    return not any(report.failed for report in runtestprotocol(item, log=False))


class Run:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, options, state):
        self.options, self.state = options, state
        self.deadline = time.monotonic() + options.seconds
        self.traces, self.results = state.get("traces", {}), state.get("results", {})
        self.mutants = [mutant for path in TARGETS for mutant in mutants_of(path)]
        random.Random(options.seed).shuffle(self.mutants)

    def pytest_collection(self):
        from hypothesis import Phase, settings  # pytest must be the first to import it.

        settings.register_profile("unshrunk", settings(), phases=[Phase.explicit, Phase.generate])
        settings.load_profile("unshrunk")

    def pytest_runtestloop(self, session):
        for module in pkgutil.walk_packages(certcp.__path__, "certcp."):
            if module.name != "certcp.__main__":
                importlib.import_module(module.name)
        self.items = {item.nodeid: item for item in session.items}
        # Hypothesis reads every module for constants on its first run, which is better done once.
        passes(next(x for x in session.items if hasattr(x.obj, "hypothesis")))
        signal.alarm(0)
        live_functions()
        gc.freeze()
        try:
            self.traces.update(forked(self.trace))
            if self.items.keys() <= self.traces.keys():
                self.try_mutants()
        finally:
            self.state.update(traces=self.traces, results=self.results)
        return True

    def trace(self):
        """Each new test's time, and the lines that it reaches. It must pass with no mutant."""
        tracer = coverage.Coverage(data_file=None, include=list(map(str, TARGETS)))
        tracer.set_option("run:disable_warnings", ["no-data-collected"])
        for name, item in self.items.items():
            if name not in self.traces and time.monotonic() < self.deadline:
                start = time.process_time()
                with tracer.collect():
                    sound = passes(item)
                seconds, data = time.process_time() - start, tracer.get_data()
                lines = {(Path(x).name, y) for x in data.measured_files() for y in data.lines(x)}
                data.erase()
                yield name, (seconds, lines if sound else set())

    def try_mutants(self):
        kills = defaultdict(Counter)
        for place, mutant in enumerate(self.mutants[: self.options.sample]):
            result = self.results.setdefault(place, {"name": None, "passed": set(), "end": None})
            result["name"] = result["name"] or mutant.name()
            if not result["end"] and result["name"] not in self.options.skip:
                if time.monotonic() > self.deadline:
                    break
                self.try_mutant(mutant, result, kills[mutant.function])
            if result["end"] == "killed":
                kills[mutant.function][result["test"]] += 1

    def try_mutant(self, mutant, result, kills):
        """Give it tests that it has not yet passed, until its allowance of time is spent."""
        cost = {name: self.traces[name][0] for name in self.items}
        place = mutant.path.name, mutant.line
        tests = [x for x in cost if place in self.traces[x][1] and x not in result["passed"]]
        # A test that dwells on this file is promising; another case of the same test is less so.
        alike, merit = Counter(), {}
        for test in sorted(tests, key=cost.get):
            alike[family := test.partition("[")[0]] += 1
            files = Counter(name for name, _ in self.traces[test][1])
            chance = (0.1 + files[mutant.path.name] / files.total()) / alike[family]
            chance *= 10 if any(word in test for word in DENSE) else 1
            merit[test] = (chance + kills[test]) / (cost[test] + 0.3)
        tests.sort(key=merit.get, reverse=True)

        def attempt():
            mutant.install()
            start = time.process_time()
            stop = start + self.options.allowance - result.get("spent", 0)
            for test in tests:
                if time.process_time() + cost[test] / 4 < stop:
                    yield test, "timeout"
                    signal.setitimer(signal.ITIMER_PROF, 1 + 2 * cost[test])
                    if not passes(self.items[test]):
                        yield test, "killed"
                        return
                    yield test, None
            yield None, time.process_time() - start

        for test, end in forked(attempt) if tests else ():
            if test is None:
                result["spent"] = result.get("spent", 0) + end
                continue
            result.update(test=test, end=end)
            if end is None:
                result["passed"].add(test)
        result["left"] = len(set(tests) - result["passed"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sample", type=int, help="how many mutants to draw (default: all)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--allowance", type=float, default=60, help="seconds for each mutant")
    parser.add_argument("--seconds", type=float, default=1e9, help="stop then; run again to go on")
    options = parser.parse_args()
    reasons = tomllib.loads((ROOT / "tests/soundness/harmless.toml").read_text("utf-8"))
    options.skip = {name: reason for reason, names in reasons.items() for name in names}
    os.chdir(ROOT)
    os.environ["POLARS_MAX_THREADS"] = "1"
    folder = ROOT / "build" / "mutation"
    folder.mkdir(parents=True, exist_ok=True)
    # Results hold for one version of the code, and for one order of the mutants.
    version = zlib.crc32(b"".join(path.read_bytes() for path in TARGETS), options.seed)
    with shelve.open(str(folder / f"{version:08x}")) as state:
        run = Run(options, state)
        pytest.main([*SUITES, "-qq", "--tb=no", "-p", "no:cacheprovider"], [run])
    counts = Counter()
    for result in run.results.values():
        end = result["end"] or ("harmless" if result["name"] in options.skip else "survived")
        counts[end] += 1
        if end == "survived" and "left" in result:
            print(f"{result['name']}   [{len(result['passed'])} passed, {result['left']} not run]")
    print(f"{len(run.traces):,} tests; {counts.total():,} of {len(run.mutants):,} mutants:")
    print(", ".join(f"{count:,} {end}" for end, count in counts.most_common()))
    return 1 if counts["survived"] or not counts else 0


if __name__ == "__main__":
    sys.exit(main())
