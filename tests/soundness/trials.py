"""Running tests for `mutate`: pytest collects once, and each trial gets a forked process."""

import gc
import importlib
import multiprocessing
import os
import resource
import signal
import sys
import time
from functools import cache
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from tests.soundness.mutants import ROOT, TARGETS, install_counters, live_functions

FORK = multiprocessing.get_context("fork")
MEMORY = 2 * 2**30
PASSED, FAILED, STOPPED = "passed", "failed", "stopped"
"""A test is stopped if it runs out of time or memory, or its process dies."""


def forked(work, *arguments):
    """What a generator yields, when it runs in a process of its own."""

    def child():
        for result in work(*arguments):
            sender.send(result)
        os._exit(0)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = FORK.Process(target=child)
    process.start()
    sender.close()
    try:
        while True:
            yield receiver.recv()
    except EOFError:
        process.join()


class Session:
    """A pytest plugin. Once the tests are collected, `jobs` processes share out the tasks."""

    def __init__(self, work, tasks, jobs):
        self.work, self.tasks, self.jobs = work, tasks, jobs
        self.cases, self.caches, self.taken = {}, [], FORK.Value("i", 0)

    def start(self, files):
        os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
        unwanted = (f"-pno:{name}" for name in ("cacheprovider", "faulthandler", "xdist"))
        options = ["-qq", "--assert=plain", *unwanted]
        arguments = [*(str(ROOT / name) for name in sorted(files)), *options]
        process = FORK.Process(target=lambda: sys.exit(pytest.main(arguments, [self])))
        process.start()
        process.join()
        if process.exitcode:
            sys.exit("The tests could not be run.")

    def pytest_collection(self):
        """Make Hypothesis stop at its first failure."""
        from hypothesis import Phase, settings  # pytest must be the first to import it.

        phases = Phase.explicit, Phase.generate
        settings.register_profile("first", settings(), phases=phases, report_multiple_bugs=False)
        settings.load_profile("first")

    def pytest_collectreport(self, report):
        """Once Polars has started its threads, it hangs in any forked process."""
        names = [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]
        if any(name.startswith(("tokio", "async-executor")) for name in names):
            pytest.exit(f"{report.nodeid} uses Polars on import: move that into its tests", 2)

    def pytest_runtestloop(self, session):
        from hypothesis import given, strategies

        if session.testsfailed:
            return True
        for item in session.items:
            self.cases.setdefault(item.nodeid.partition("[")[0], []).append(item)
        for path in TARGETS:
            module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
            spaces = [module, *(x for x in vars(module).values() if isinstance(x, type))]
            members = (x for space in spaces for x in vars(space).values())
            self.caches += [x for x in members if isinstance(x, type(cache(len)))]
        given(strategies.text())(lambda _: None)()  # Its first run reads every module.
        live_functions()
        gc.freeze()
        workers = [FORK.Process(target=self._serve) for _ in range(self.jobs)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        session.testsfailed = sum(worker.exitcode != 0 for worker in workers)
        return True

    def _serve(self):
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        while True:
            with self.taken.get_lock():
                index, self.taken.value = self.taken.value, self.taken.value + 1
            if index >= len(self.tasks):
                return
            self.work(self, self.tasks[index])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        """Note the outcome. Describing a failure would take longer than most tests do."""
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            self.outcome = STOPPED if call.excinfo.errisinstance(MemoryError) else FAILED
        outcome = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)

    def run(self, name, index, limit):
        """A test's outcome and seconds of CPU, or the end of this process after `limit` of them."""
        for function in self.caches:
            function.cache_clear()
        self.outcome, start = PASSED, time.process_time()
        signal.setitimer(signal.ITIMER_PROF, limit)
        signal.alarm(30 + round(10 * limit))  # A deadlock uses no CPU.
        runtestprotocol(self.cases[name][index], log=False)
        return self.outcome, time.process_time() - start

    def trace(self, names):
        """Each case of each test: its outcome, its seconds, and how often it ran each statement."""
        counts = install_counters()
        for name in names:
            cases = []
            for index in range(len(self.cases.get(name, ()))):
                counts.clear()
                cases.append((*self.run(name, index, 60), dict(counts)))
            yield name, cases
