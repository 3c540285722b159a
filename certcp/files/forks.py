"""Polars' threads do not survive a fork, and a forked worker that calls it then waits for ever."""

import functools
import multiprocessing
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from certcp.errors import CertcpError

P = ParamSpec("P")
T = TypeVar("T")

_LOADED_IN = os.getpid()
_CALL = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
function, args, kwargs = pickle.load(sys.stdin.buffer)
try:
    outcome = function(*args, **kwargs), None
except Exception as error:
    outcome = None, error
pickle.dump(outcome, sys.stdout.buffer)
"""


def _is_forked() -> bool:
    started_afresh = any("from multiprocessing." in word for word in sys.orig_argv)
    is_worker = multiprocessing.parent_process() is not None
    return not started_afresh if is_worker else os.getpid() != _LOADED_IN


def outside_forks(function: Callable[P, T]) -> Callable[P, T]:
    """In a forked process, call a public function in a fresh interpreter. No progress is told."""

    @functools.wraps(function)
    def calling(*args: P.args, **kwargs: P.kwargs) -> T:
        if not _is_forked():
            return function(*args, **kwargs)
        kwargs.pop("progress", None)
        if any(type(x).__module__.startswith("polars") for x in (*args, *kwargs.values())):
            raise CertcpError("Polars hangs in a forked worker; pass a path, or use 'spawn'")
        job = pickle.dumps(sys.path) + pickle.dumps((calling, args, kwargs))
        done = subprocess.run(
            [sys.executable, "-c", _CALL], input=job, stdout=subprocess.PIPE, check=True
        )
        result: T
        result, error = pickle.loads(done.stdout)
        if error is not None:
            raise error
        return result

    return calling
