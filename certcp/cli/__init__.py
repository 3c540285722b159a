"""The ``certcp`` command. Each file in ``commands`` is one subcommand, loaded only if it runs."""

import gc
import io
import os
import pkgutil
import sys
from importlib import import_module

import click

from certcp.cli import commands
from certcp.errors import CertcpError

BAD_INPUT = 2
INTERRUPTED = 130
CLOSED_PIPE = 141
_LONGEST_ANSWER = 20_000
"""Digits. A marginal rank or size can be longer than Python prints by default."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="certcp")
def certcp() -> None:
    """Exact verification and certification for conformal prediction.

    Exit status: 0 holds, 1 does not hold, 2 bad input, 3 borderline.
    """


def script() -> int:
    """`main` as a whole process."""
    # Otherwise the collector walks the loaded libraries over and over, and once more at exit.
    gc.set_threshold(100_000)
    sys.stdout = sys.stdout or io.TextIOWrapper(io.BytesIO())  # It may have been closed.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name that the locale cannot spell.
    status = main()
    try:
        sys.stdout.flush()
    except OSError:  # `main` has reported it, and Python would do so again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()
    return status


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status. Bad input gets one line and no traceback."""
    sys.set_int_max_str_digits(_LONGEST_ANSWER)
    try:
        with certcp.make_context(
            "certcp", sys.argv[1:] if arguments is None else arguments
        ) as context:
            status = certcp.invoke(context) or 0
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
    return int(status)


def _refuse(message: str) -> int:
    click.echo(f"certcp: error: {' '.join(message.splitlines())}", err=True)
    return BAD_INPUT
