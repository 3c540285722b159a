"""Ways to put a question to the code under test."""

import copy
import inspect
import signal
import threading
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from certcp.errors import InputError, brief
from certcp.testing.model import Probe


class NoAnswer(BaseException):
    """A call gave no answer. The ``except Exception`` of the code under test must let it pass."""

    def __init__(self, kind: str, message: str) -> None:
        self.kind, self.message = kind, message


class Caller(ABC):
    subject: str
    """What reports call the code under test."""
    function = "fn"
    """Its name in counterexamples."""
    live = True
    """Whether it can answer questions other than the probes."""
    interruptible = True
    """Whether it is free again once a call has run out of time."""
    speaks_json = False

    def __init__(self) -> None:
        self.notes: dict[str, str] = {}
        self.gaps: list[str] = []
        """What could not be judged."""

    @abstractmethod
    def call(self, arguments: dict[str, Any], timeout: float) -> Any:
        """The answer, which is not None. Raises `NoAnswer`."""

    def accepted(self, probes: list[Probe]) -> list[Probe]:
        """Those that can be put to it. Raises InputError if the check cannot be run."""
        return probes


class FunctionCaller(Caller):
    """A Python function. It gets copies of the arguments, and its warnings stay warnings."""

    def __init__(self, fn: Callable[..., Any]) -> None:
        if not callable(fn):
            raise InputError(f"{brief(fn)} is not a function; pass the function, not its result")
        super().__init__()
        self._fn = fn
        name = getattr(fn, "__name__", "")
        self.subject = self.function = name if name.isidentifier() else "fn"

    def accepted(self, probes: list[Probe]) -> list[Probe]:
        arguments = probes[0].arguments
        try:
            signature = inspect.signature(self._fn, follow_wrapped=False)
        except ValueError:  # Compiled functions need not have one.
            return probes
        try:
            signature.bind(*arguments)
        except TypeError as error:
            raise InputError(
                f"{self.subject} cannot be called as fn({', '.join(arguments)}): {error}; "
                "wrap it in a function that can"
            ) from None
        return probes

    def call(self, arguments: dict[str, Any], timeout: float) -> Any:
        copies = {name: copy.deepcopy(value) for name, value in arguments.items()}
        try:
            with warnings.catch_warnings(record=True) as caught, _deadline(timeout):
                warnings.simplefilter("always")
                answer = self._fn(*copies.values())
        except (Exception, SystemExit) as error:
            words = f"raised {type(error).__name__}: {error}"
            if isinstance(error, NameError | AttributeError | ImportError | IndexError):
                remark = f"this counts as a refusal, but looks like a slip: {one_line(words)}"
                self.notes.setdefault("slip", remark)
            raise NoAnswer("refused", words) from None
        if caught:
            self.notes.setdefault("warns", f"some calls warn: {one_line(caught[0].message)}")
        for name, value in arguments.items():
            if isinstance(value, np.ndarray) and value.tobytes() != copies[name].tobytes():
                self.notes[name] = f"the code changes the caller's array of {name} in place."
        if answer is None:
            raise NoAnswer("refused", "returned None")
        return answer


def one_line(text: object) -> str:
    """Another program's words, made safe for a comment or a terminal."""
    line = " ".join("".join(x if x.isprintable() else " " for x in str(text)).split())
    return line if len(line) <= 200 else f"{line[:197]}..."


def hang(timeout: float) -> NoAnswer:
    return NoAnswer("hang", f"gave no answer in {timeout:g} s")


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """Interrupt the block when time is up. Only the main thread of a POSIX process can be."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise hang(seconds)

    handler = signal.signal(signal.SIGALRM, interrupt)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, *timer)
