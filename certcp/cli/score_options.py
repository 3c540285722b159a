"""Options that say which rows and columns of a file make the scores."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, TypeVar

import click

from certcp.cli.cases import Selection
from certcp.cli.file_options import literal_option
from certcp.errors import InputError, brief
from certcp.files.labels import label
from certcp.files.score_columns import Columns

Value = TypeVar("Value")


html_option = click.option("--html", metavar="FILE", help="Also write a self-contained report.")


def score_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and pass them to the command as `columns` and `selection`."""

    @click.option("--score", metavar="COL", help="Scores. [default: score, or the only numbers]")
    @click.option("--y", metavar="COL", help="Outcomes, with --pred or with --lower and --upper.")
    @click.option("--pred", metavar="COL", help="Predictions: the score is |y - pred|.")
    @click.option("--scale", metavar="COL", help="Divide each residual by this.")
    @click.option("--signed", is_flag=True, help="Keep the sign of y - pred, or of the scores.")
    @click.option("--absolute", is_flag=True, help="The score is the size of the --score column.")
    @click.option("--lower", metavar="COL", help="Lower quantiles or interval ends.")
    @click.option("--upper", metavar="COL", help="Upper quantiles or interval ends.")
    @click.option("--label", metavar="COL", help="True classes: the score is 1 - p(label).")
    @click.option("--prefix", metavar="TEXT", help="Of the probability columns. [default: found]")
    @click.option("--where", metavar="COL=VALUE", multiple=True, help="Use only these rows.")
    @literal_option
    @functools.wraps(command)
    def with_columns(where: Sequence[str], literal: Sequence[str], **others: Any) -> Any:
        columns = Columns(**{field.name: others.pop(field.name) for field in fields(Columns)})
        if (bad := next((text for text in where if "=" not in text), None)) is not None:
            raise InputError(f"where={brief(bad)} names no value; write it like --where split=cal")
        conditions = [(name, value) for name, _, value in (x.partition("=") for x in where)]
        return command(columns=columns, selection=Selection(conditions, literal), **others)

    return with_columns


def per_group(
    texts: Sequence[str], option: str, read: Callable[[str], Value], grouped: bool
) -> dict[str, Value] | Value | None:
    """One VALUE, or GROUP=VALUE for each group."""
    if not texts:
        return None
    if len(texts) == 1 and "=" not in texts[0]:
        return read(texts[0])
    pairs = [text.rpartition("=") for text in texts]
    values = {label(name): read(value) for name, _, value in pairs if name}
    if not grouped or len(values) < len(texts):
        raise InputError(f"give {option} once, or with --group once for each group as GROUP=VALUE")
    return values
