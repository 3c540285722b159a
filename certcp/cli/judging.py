"""A command that judges: it turns its options into a request, and delivers the result."""

import shlex
from collections.abc import Callable, Sequence
from typing import Any

import click

from certcp.cases.requests import Request
from certcp.cli.file_options import click_option
from certcp.cli.options import report_options, together
from certcp.cli.printing import show, waiting
from certcp.deployments.calling import delivered
from certcp.deployments.jobs import Summaries, parts_of
from certcp.inputs.options import options_of

_LAST = ("Premises", "Reading the file", "Output")


class Sectioned(click.Command):
    """Its help lists the options under headings, the common ones first."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                heading = getattr(parameter, "section", "Output") or "Options"
                sections.setdefault(heading, []).append(record)
        for heading in sorted(sections, key=lambda x: _LAST.index(x) if x in _LAST else -1):
            with formatter.section(heading):
                formatter.write_dl(sections[heading])


def typed_command() -> str | None:
    """The command that is running, for a report's provenance."""
    arguments = click.get_current_context().meta.get("certcp.arguments")
    return shlex.join(["certcp", *arguments]) if arguments else None


def options_from(*parts: type) -> Callable[[Any], Any]:
    """Those of these dataclasses. Each reaches the command under its own name."""
    return together(*(click_option(*pair) for part in parts for pair in options_of(part).items()))


def judging_command(
    name: str, kind: type[Request], lists: bool = False, wait: Callable[[str], Any] = waiting
) -> click.Command:
    """Its help is the request's docstring. If it `lists`, it is for deployment files too."""

    def judge(as_json: bool, **settings: Any) -> int:
        sources: Sequence[str | None] = [settings.pop(source) for source in kind.sources]
        typed = typed_command()
        given = {key: value for key, value in settings.items() if value is not None}
        with wait("Working") as done, delivered(kind, sources, given, typed) as (result, notes):
            done()
            show(result.report(), as_json)
            for note in notes:
                click.echo(f"certcp: {note}", err=True)
        return result.status

    arguments = [click.argument(x, required=kind.needs_source) for x in kind.sources]
    parts = [*parts_of(kind), Summaries] if lists else parts_of(kind)
    decorated = together(*arguments, options_from(*parts), report_options)(judge)
    return click.command(name, cls=Sectioned, help=kind.__doc__)(decorated)
