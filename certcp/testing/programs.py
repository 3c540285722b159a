"""A program under test: one JSON line in, one JSON line out."""

import json
import os
import queue
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

from certcp.errors import InputError, brief
from certcp.testing.callers import Caller, NoAnswer, hang, one_line
from certcp.testing.protocol import read_reply, request, unboxed

MAX_LINE = 2**20
_ENDED = object()


class ProgramCaller(Caller):
    interruptible, speaks_json = False, True

    def __init__(self, subject: str, process: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
        super().__init__()
        self.subject, self._process, self._errors = subject, process, errors
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._unanswered = 0
        # Writing can block as well as reading, so a thread does both while this one keeps time.
        self._worker = threading.Thread(target=self._converse, daemon=True)
        self._worker.start()

    def call(self, arguments: dict[str, Any], timeout: float) -> Any:
        asked = request(arguments)
        self._requests.put(asked.text.encode() + b"\n")
        self._unanswered += 1
        try:
            while self._unanswered:  # A late reply to an earlier question is not this one's.
                reply = unboxed(self._replies.get(timeout=timeout))
                self._unanswered -= 1
            if reply is _ENDED:
                status = self._process.wait(timeout)
                raise NoAnswer("crash", f"ended with status {status}{self._last_words()}")
        except (queue.Empty, subprocess.TimeoutExpired):
            raise hang(timeout) from None
        if isinstance(reply, dict) and reply.get("id", asked.id) != asked.id:
            raise InputError(f"the reply has the id {brief(reply['id'])}, not {asked.id}")
        return read_reply(reply)

    def close(self) -> None:
        """Let the program see the end of its input, then stop it and whatever it started."""
        self._requests.put(None)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.5)
        if os.name == "posix":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        self._worker.join(1)

    def _converse(self) -> None:
        source, sink = self._process.stdout, self._process.stdin
        assert source is not None
        assert sink is not None
        with source, suppress(OSError):
            with sink:
                while (line := self._requests.get()) is not None:
                    sink.write(line)
                    sink.flush()
                    self._replies.put(self._next_reply(source))
            source.read(MAX_LINE)
        self._replies.put(_ENDED)

    def _next_reply(self, source: IO[bytes]) -> Any:
        while line := source.readline(MAX_LINE):
            try:
                return json.loads(line)
            except (ValueError, RecursionError):
                text = one_line(line[:400].decode(errors="replace"))
                if text and "skipped" not in self.notes:
                    self.notes["skipped"] = f"output that is not JSON was skipped: {text}"
        return _ENDED

    def _last_words(self) -> str:
        self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - 2000, 0))
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        telling = [line for line in lines if "Error" in line] or lines
        return f": {telling[-1]}" if lines else ""


@contextmanager
def running(command: Sequence[str], subject: str | None = None) -> Iterator[ProgramCaller]:
    """Start a command, with no shell, for as long as the block lasts."""
    with tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(
                f"cannot run {brief(command[0])}: {error.strerror}; name a program"
            ) from None
        caller = ProgramCaller(one_line(subject or " ".join(command)), process, errors)
        try:
            yield caller
        finally:
            caller.close()
