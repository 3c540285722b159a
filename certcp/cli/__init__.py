"""The ``certcp`` command. Each file in a folder's ``commands`` is a subcommand."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TextIO

import click

from certcp.cli.options import refuse_repeats
from certcp.errors import CertcpError
from certcp.verdicts import BAD_INPUT

INTERRUPTED = 130
CLOSED_PIPE = 141
_LONGEST_ANSWER = 20_000
"""Digits. A marginal rank or size can be longer than Python prints by default."""


def _homes() -> dict[str, str]:
    """Each subcommand's folder."""
    return {x.stem: x.parts[-3] for x in Path(__file__).parents[1].glob("*/commands/[!_]*.py")}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_homes())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        home = _homes().get(cmd_name)
        return import_module(f"certcp.{home}.commands.{cmd_name}").command if home else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Each command's first sentence in full, where Click would cut it at the line's end."""
        commands = {name: self.get_command(ctx, name) for name in self.list_commands(ctx)}
        rows = [(name, x.get_short_help_str(limit=200)) for name, x in commands.items() if x]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        ctx.meta["certcp.arguments"] = list(args)  # For reports.
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None:
            refuse_repeats(command, rest)
        return name, command, rest


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="certcp")
def certcp() -> None:
    """Exact verification and certification for conformal prediction.

    To check a deployed model, start with `certcp init`. To judge one threshold, use `certcp audit`.

    Exit status: 0 holds; 1 does not hold; 2 bad input, or a crash; 3 borderline or inconclusive;
    4 a true certificate of a deployment that does not pass.
    """


def script() -> int:
    """`main` as a whole process."""
    # Otherwise the collector walks the loaded libraries over and over, and once more at exit.
    gc.set_threshold(100_000)
    sys.stdout, sys.stderr = _buffered(sys.stdout), _buffered(sys.stderr)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), _stop)
    status = main()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # `main` has reported it, and Python would do so again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()
    return status


class _Stopped(BaseException):
    """A signal to end the process. It unwinds as an interrupt does, so no draft is left."""


def _stop(number: int, frame: object) -> None:
    raise _Stopped(number)


def _buffered(stream: TextIO | None) -> TextIO:
    """A standard stream, which may be closed. Without a buffer, a short write goes unnoticed."""
    buffer = io.BytesIO() if stream is None else stream.buffer
    return io.TextIOWrapper(
        io.BufferedWriter(buffer) if isinstance(buffer, io.RawIOBase) else buffer,
        encoding=getattr(stream, "encoding", None),
        errors="backslashreplace",  # A name that the locale cannot spell.
        line_buffering=True,
    )


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status. Bad input gets one line and no traceback."""
    sys.set_int_max_str_digits(_LONGEST_ANSWER)
    try:
        with certcp.make_context(
            "certcp", sys.argv[1:] if arguments is None else arguments
        ) as context:
            status = certcp.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return BAD_INPUT
    except click.ClickException as error:
        return _refuse(f"{error.format_message()} See --help.")
    except BrokenPipeError:
        return CLOSED_PIPE
    except (CertcpError, OSError) as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("out of memory; give a smaller input")
    except KeyboardInterrupt:
        return INTERRUPTED
    except _Stopped as stopped:
        return 128 + int(stopped.args[0])
    except BaseException as error:  # Python's own status for a crash, 1, would read as a verdict.
        return _refuse(f"no verdict, after a fault in certcp: {type(error).__name__}: {error}")
    return int(status)


def _refuse(message: str) -> int:
    with suppress(OSError):
        click.echo(f"certcp: error: {' '.join(message.splitlines())}", err=True)
    return BAD_INPUT
