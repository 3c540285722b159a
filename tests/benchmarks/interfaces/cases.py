"""What a timing case is: a call in Python, or a whole command."""

import shlex
import sys
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.interfaces.inputs import FILES, FORMS
from tests.benchmarks.timing import seconds, whole_process

CERTCP = Path(sys.executable).with_name("certcp")


@dataclass
class Call:
    """`prepare(inputs)` does the set-up, and returns the work to time.

    `subject` is a dotted name under certcp, and `also` names what else the work calls or returns.
    """

    subject: str
    sizes: tuple[int, int, int]
    prepare: Callable
    note: str = ""
    unit: str = ""
    also: str = ""
    forms: tuple[str, ...] = tuple(FORMS)

    @property
    def names(self):
        return [self.subject, *self.also.split()]

    @property
    def label(self):
        return f"`{self.subject}`{self.note and f', {self.note}'}"

    def seconds(self, inputs):
        return seconds(self._fresh(inputs))

    def peak(self, inputs):
        work = self._fresh(inputs)
        tracemalloc.start()
        work()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    def _fresh(self, inputs):
        """The work, with nothing remembered from earlier runs or from its own set-up."""
        work = self.prepare(inputs)
        for name, module in list(sys.modules.items()):
            for value in vars(module).values() if name.startswith("certcp.") else ():
                if callable(value) and hasattr(value, "cache_clear"):
                    value.cache_clear()
        return work


@dataclass
class Command(Call):
    """`prepare(inputs)` writes any files, and returns the arguments that follow `subject`."""

    forms: tuple[str, ...] = tuple(FILES)

    def words(self, inputs):
        return shlex.split(f"{self.subject} {self.prepare(inputs)}")[1:]

    def seconds(self, inputs):
        return whole_process(CERTCP, *self.words(inputs))[0]

    def peak(self, inputs):
        return whole_process(CERTCP, *self.words(inputs))[1]
