"""Options that several commands share, and the reading of their values."""

import functools
import inspect
import re
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeVar

import click

from certcp.errors import InputError, LimitError, brief
from certcp.inputs.levels import complement, level
from certcp.inputs.numbers import count, rational

Command = TypeVar("Command", bound=Callable[..., Any])

MAX_LISTED = 10**7


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator, in the order of the help."""

    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def gathered(
    name: str,
    make: Callable[..., Any],
    *options: Callable[[Any], Any],
    keywords: Sequence[str] = (),
) -> Callable[[Any], Any]:
    """Options that reach the command as one argument, which `make` builds from its own keywords."""
    keywords = keywords or list(inspect.signature(make).parameters)

    def add(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def gathering(**given: Any) -> Any:
            made = make(**{keyword: given.pop(keyword) for keyword in keywords})
            return command(**given, **{name: made})

        return together(*options)(gathering)

    return add


def refuse_repeats(command: click.Command, arguments: Sequence[str]) -> None:
    """Click would keep the last value of a repeated option, and drop the others."""
    context = click.Context(command, resilient_parsing=True)
    _, rest, given = command.make_parser(context).parse_args(list(arguments))
    for option, times in Counter(given).items():
        is_switch = getattr(option, "is_flag", False) and not option.secondary_opts
        if times > 1 and not (option.multiple or is_switch):
            name = "/".join([option.opts[-1], *option.secondary_opts])
            raise InputError(f"{name} is given {times} times, and takes one value; give it once")
    if isinstance(command, click.Group) and rest and rest[0] in command.commands:
        refuse_repeats(command.commands[rest[0]], rest[1:])


def _level_option(name: str, text: str) -> Callable[[Any], Any]:
    return click.option(name, metavar="LEVEL", help=text)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
_verbose_option = click.option(
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, given: context.meta.update(verbose=given),
    help="Also print each premise in full, and the method.",
)
report_options = together(_verbose_option, json_option)
alpha_options = together(
    _level_option("--alpha", "The share that may be missed, such as 0.1, in place of --coverage."),
    _level_option("--coverage", "The share of new cases that must be covered, such as 90%."),
)


def read_alpha(alpha: str | None, coverage: str | None) -> Fraction:
    if alpha is not None and coverage is None:
        return level(alpha, "alpha")
    if coverage is not None and alpha is None:
        return complement(coverage, "coverage")
    raise InputError("give exactly one of --alpha and --coverage, such as --alpha 0.1")


def read_levels(text: str) -> list[str | Fraction]:
    """Numbers and inclusive grids, as `risk` takes them: ``0.1,0.05`` or ``90%:99%:1%``."""
    from certcp.risk.grids import as_grid

    values: list[str | Fraction] = []
    for part in text.split(","):
        values += [rational(x, "grid") for x in as_grid(part)] if ":" in part else [part]
    return values


def read_counts(text: str, name: str) -> range | list[int]:
    """Whole numbers and inclusive ranges: ``10:1000``, ``10:1000:10`` or ``50,100,200:205``."""
    if re.search(r"\d,0\d", text):
        raise InputError(f"{name}={brief(text)} looks grouped in thousands; write 1000, not 1,000")
    parts = [_read_range(part, name) for part in text.split(",")]
    if len(parts) == 1:
        return parts[0]
    if sum(len(part[: MAX_LISTED + 1]) for part in parts) > MAX_LISTED:
        raise LimitError(f"{name}={brief(text)} lists over 10^7 values; give one range instead")
    return [value for part in parts for value in part]


def _read_range(text: str, name: str) -> range:
    first, *rest = text.split(":", 2)
    start = count(first, name)
    stop = count(rest[0], name) if rest else start
    if stop < start:
        raise InputError(f"{name}={brief(text)} runs backwards; write it like 10:1000")
    return range(start, stop + 1, count(rest[1], f"the step of {name}", 1) if rest[1:] else 1)
