"""Options that say which rows and columns of a file make the scores."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, TypeVar

import click

from certcp.cli.options import together
from certcp.errors import InputError, brief
from certcp.files.score_columns import Columns, label

Value = TypeVar("Value")

STATUS = {"invalid": 1, "inconsistent": 1, "borderline": 3}

html_option = click.option("--html", metavar="FILE", help="Also write a self-contained report.")


def score_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and pass them to the command as `columns` and `where`."""

    @click.option("--score", metavar="COL", help="Scores. [default: score, or the only numbers]")
    @click.option("--y", metavar="COL", help="Outcomes, with --pred or with --lower and --upper.")
    @click.option("--pred", metavar="COL", help="Predictions: the score is |y - pred|.")
    @click.option("--scale", metavar="COL", help="Divide each residual by this.")
    @click.option("--signed", is_flag=True, help="Keep the sign of y - pred.")
    @click.option("--lower", metavar="COL", help="Lower quantiles or interval ends.")
    @click.option("--upper", metavar="COL", help="Upper quantiles or interval ends.")
    @click.option("--label", metavar="COL", help="True classes: the score is 1 - p(label).")
    @click.option("--prefix", metavar="TEXT", help="Of the probability columns. [default: found]")
    @click.option("--where", metavar="COL=VALUE", multiple=True, help="Use only these rows.")
    @functools.wraps(command)
    def with_columns(where: Sequence[str], **others: Any) -> Any:
        columns = Columns(**{field.name: others.pop(field.name) for field in fields(Columns)})
        if (bad := next((text for text in where if "=" not in text), None)) is not None:
            raise InputError(f"where={brief(bad)} names no value; write it like --where split=cal")
        conditions = [tuple(text.split("=", 1)) for text in where]
        return command(columns=columns, where=conditions, **others)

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


def read_thresholds(texts: Sequence[str], grouped: bool) -> Any:
    """T or LOWER:UPPER, once or for each group."""
    return per_group(texts, "--threshold", lambda text: tuple(text.split(":")), grouped)


rule_options = together(
    click.option(
        "--threshold",
        metavar="T",
        multiple=True,
        help="What is deployed: T, LOWER:UPPER, or GROUP=T for each group.",
    ),
    click.option("--higher-is-better", is_flag=True, help="Scores >= T are accepted."),
    click.option("--strict", is_flag=True, help="A score equal to the threshold is rejected."),
)
