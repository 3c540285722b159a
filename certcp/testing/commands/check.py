"""``certcp check``."""

import pkgutil
import runpy
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click

from certcp.cli.options import report_options
from certcp.cli.printing import progress_bar, show
from certcp.errors import InputError, brief
from certcp.testing.callers import Caller, FunctionCaller
from certcp.testing.commands._options import check_options, contracts, read_check
from certcp.testing.engine import run
from certcp.testing.functions import read_kinds
from certcp.testing.programs import running
from certcp.testing.protocol import RecordedCaller
from certcp.testing.vector_files import read_answers
from certcp.verdicts import HOLDS


@click.command("check", epilog=contracts())
@click.argument("target", required=False)
@click.option(
    "--command", "program", metavar="TEXT", help="Judge this program, which speaks JSON lines."
)
@click.option(
    "--allow",
    metavar="KIND",
    multiple=True,
    help="Excuse this kind of fault, such as float-rounding.",
)
@click.option(
    "--allow-conservative", is_flag=True, help="Excuse every fault that is safe, even return inf."
)
@report_options
@check_options
def command(
    target: str | None,
    program: str | None,
    allow: Sequence[str],
    allow_conservative: bool,
    as_json: bool,
    **given: Any,
) -> int:
    """Test your conformal code, and say what is wrong with it and how to mend it.

    TARGET is module:function, file.py:function, file.R:function, or a file of answers to
    `certcp vectors`. By default it is called as fn(scores, alpha), and must return the threshold.
    The verdict is exact, conservative (safe, but too cautious) or invalid. The options after
    --check say what your code takes, and a check refuses those that it has no use for.
    """
    if (target is None) == (program is None):
        raise InputError("give exactly one of module:function, a file of answers and --command")
    check, options = read_check(given)
    in_r = target is not None and target.rpartition(":")[0].lower().endswith(".r")
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # The code under test may print.
        caller: Caller
        if target is None:
            caller = stack.enter_context(running(_words(program or "")))
        elif in_r:
            caller = stack.enter_context(running(_in_r(target), target))
        elif ":" in target and not Path(target).exists():
            caller = FunctionCaller(stack.enter_context(_imported(target)))
        elif target.lower().endswith((".py", ".r")) or not Path(target).exists():
            raise InputError(
                f"{brief(target)} is not a file of answers; "
                "name a function as module:function or file.py:function"
            )
        else:
            caller = RecordedCaller(target, read_answers(target), check, options)
        kinds = tuple(kind for text in allow for kind in read_kinds(text, "allow"))
        report = run(check, caller, options, kinds, stack.enter_context(progress_bar("Probing")))
    if in_r and report.probes == 1 and [x.kind for x in report.findings] == ["crash"]:
        raise InputError(f"cannot load {target}: R {report.findings[0].observed}")
    show(report.answer(), as_json)
    return HOLDS if report.passes(allow_conservative) else report.verdict.status


def _words(program: str) -> list[str]:
    """Quotation marks join words. A backslash stays, as a Windows path needs."""
    lexer = shlex.shlex(program, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        if words := list(lexer):
            return words
    except ValueError as error:
        raise InputError(f"cannot split --command {brief(program)}: {error}") from None
    raise InputError('--command is empty; give one such as "node threshold.js"')


def _in_r(target: str) -> list[str]:
    source, _, name = target.rpartition(":")
    if not Path(source).is_file():
        raise InputError(f"cannot load {target}: there is no file {brief(source)}")
    return [
        "Rscript",
        str(Path(__file__).parents[1] / "adapter.R"),
        str(Path(source).resolve()),
        name,
    ]


@contextmanager
def _imported(target: str) -> Iterator[Any]:
    """The function, found as ``python -m module`` or ``python file.py`` would find it."""
    source, _, name = target.rpartition(":")
    is_file = source.endswith(".py")
    folder = str(Path(source).resolve().parent if is_file else Path.cwd())
    sys.path.insert(0, folder)
    try:
        try:
            function = runpy.run_path(source).get(name) if is_file else pkgutil.resolve_name(target)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot load {target}: {type(error).__name__}: {error}") from None
        if function is None:
            raise InputError(f"cannot load {target}: {source} defines no function {brief(name)}")
        yield function
    finally:
        sys.path.remove(folder)
