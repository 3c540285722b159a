"""Polars' threads do not survive a fork, and a forked worker that calls it then waits for ever."""

import functools
import io
import multiprocessing
import os
import pickle
import pkgutil
import subprocess
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import cloudpickle
import numpy as np

from certcp.errors import CertcpError
from certcp.inputs.columns import is_polars

P = ParamSpec("P")
T = TypeVar("T")

_LOADED_IN = os.getpid()
_CALL = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from certcp.files.forks import serve
serve()
"""


def _is_forked() -> bool:
    started_afresh = any("from multiprocessing." in word for word in sys.orig_argv)
    is_worker = multiprocessing.parent_process() is not None
    return not started_afresh if is_worker else os.getpid() != _LOADED_IN


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Polars' columns and frames become NumPy arrays, so that a forked worker can use them.

    certcp's constants, such as its metrics, go by name, since they are told apart by identity.
    """

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.constants = {
            id(value): f"{place}:{name}"
            for place, module in sys.modules.copy().items()
            if place.startswith("certcp.")
            for name, value in vars(module).items()
            if type(value).__module__.startswith("certcp.")
        }

    def reducer_override(self, value: Any) -> Any:
        if id(value) in self.constants:
            return pkgutil.resolve_name, (self.constants[id(value)],)
        if not type(value).__module__.startswith("polars"):
            return super().reducer_override(value)
        if _is_forked():
            raise CertcpError("Polars hangs in a forked worker; pass a path, or use 'spawn'")
        if is_polars(value):
            return np.fromiter, (value.to_list(), object)
        return np.column_stack, (value.get_columns(),)


def _pickled(value: object) -> bytes:
    _Pickler(stream := io.BytesIO()).dump(value)
    return stream.getvalue()


def serve() -> None:
    """In the fresh interpreter: make the call that is on standard input, and send its outcome."""
    function, args, kwargs = pickle.load(sys.stdin.buffer)
    try:
        outcome = _pickled((function(*args, **kwargs), None))
    except Exception as error:
        outcome = _pickled((None, error))
    sys.stdout.buffer.write(outcome)


def outside_forks(function: Callable[P, T]) -> Callable[P, T]:
    """In a forked process, call a public function in a fresh interpreter. No progress is told."""

    @functools.wraps(function)
    def calling(*args: P.args, **kwargs: P.kwargs) -> T:
        if not _is_forked():
            return function(*args, **kwargs)
        kwargs.pop("progress", None)
        job = pickle.dumps(sys.path) + _pickled((calling, args, kwargs))
        done = subprocess.run(
            [sys.executable, "-c", _CALL], input=job, stdout=subprocess.PIPE, check=True
        )
        result: T
        result, error = pickle.loads(done.stdout)
        if error is not None:
            raise error
        return result

    return calling
