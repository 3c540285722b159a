"""``certcp table``."""

import sys
from dataclasses import dataclass

import click

from certcp.cli.certifying import certificate_option, certify
from certcp.cli.options import gathered, json_option, read_counts, read_levels
from certcp.cli.printing import progress_bar
from certcp.cli.terms import Terms, terms_options
from certcp.errors import InputError
from certcp.files.writing import writing
from certcp.tables import claims
from certcp.tables.grid import DIGITS, PIECE
from certcp.tables.plans import plan_table
from certcp.tables.ranks import ANSWERS, rank_table
from certcp.tables.reached import reach_table
from certcp.tables.sizes import size_table
from certcp.tables.style import Style
from certcp.tables.table import Table
from certcp.tables.writers import WRITERS, save_table, stream_table
from certcp.verdicts import HOLDS

_PLAN_AXES = ("good", "beta", "below", "above", "within")


@dataclass(frozen=True)
class _Contents:
    """The options that say what a table holds, apart from its terms."""

    n: str | None
    answer: str | None
    with_coverage: bool
    with_failure: bool
    with_confidence: bool
    digits: str | None
    good: str | None
    beta: str | None
    below: str | None
    above: str | None
    within: str | None

    def table(self, terms: Terms) -> Table:
        """Of n, the order and the two levels, the one that is not given is the answer."""
        alphas, deltas, orders = terms.axis("alpha"), terms.axis("delta"), terms.orders
        limit, digits = terms.kind, self.digits or DIGITS
        sizes = None if self.n is None else read_counts(self.n, "n")
        if sizes is not None and (orders is not None or alphas is None):
            self._only("a table of the level that is reached", "n", "digits")
            if (alphas is None) == (deltas is None):
                raise InputError(
                    "with --n, give --coverage for ranks; or only --confidence for the coverage "
                    "that is reached; or --order and only --coverage for the confidence"
                )
            return reach_table(sizes, alphas, deltas, order=orders or 1, limit=limit, digits=digits)
        if alphas is None:
            raise InputError("give exactly one of --alpha and --coverage, such as --alpha 0.1")
        terms.require_confidence()
        texts = {name: getattr(self, name) for name in _PLAN_AXES}
        if axes := {name: read_levels(text) for name, text in texts.items() if text is not None}:
            self._only("a table of plans", *_PLAN_AXES)
            if orders or terms.limit:
                raise InputError("a table of plans has no --order, --failures, --limit or --sides")
            return plan_table(alphas, deltas, **axes)
        if self.digits and not self.with_confidence:
            raise InputError("--digits is for a level that is reached; add --with-confidence")
        if sizes is None:
            self._only("a table of sizes", "with_confidence", "digits")
            reaching = self.with_confidence
            return size_table(
                alphas, deltas, orders or 1, limit=limit, confidence=reaching, digits=digits
            )
        return rank_table(
            sizes,
            alphas,
            deltas,
            limit=limit,
            answer=self.answer or "rank",
            coverage=self.with_coverage,
            failure=self.with_failure,
            confidence=self.with_confidence,
            digits=digits,
        )

    def _only(self, kind: str, *names: str) -> None:
        given = [name for name, value in vars(self).items() if value not in (None, False)]
        if useless := [name for name in given if name not in names]:
            raise InputError(f"{kind} has no use for --{useless[0].replace('_', '-')}; drop it")


_contents_options = gathered(
    "contents",
    _Contents,
    click.option(
        "--n", metavar="COUNTS", help="Numbers of scores or units: 10:1000, 10:1000:10 or 50,100."
    ),
    click.option(
        "--answer",
        type=click.Choice(ANSWERS),
        help="With --n: what the cells give. [default: rank]",
    ),
    click.option(
        "--with-coverage", is_flag=True, help="Add each rank's coverage on average, as a fraction."
    ),
    click.option(
        "--with-failure", is_flag=True, help="Add each rank's chance of falling short, rounded up."
    ),
    click.option("--with-confidence", is_flag=True, help="Add the confidence that is reached."),
    click.option(
        "--digits",
        metavar="COUNT",
        help=f"Decimals of a level reached, from 2 to 12. [default: {DIGITS}]",
    ),
    click.option(
        "--good", metavar="LEVELS", help="For acceptance plans: failure rates of a good product."
    ),
    click.option(
        "--beta", metavar="LEVELS", help="With --good: chances that a good product fails."
    ),
    click.option(
        "--below",
        metavar="WIDTHS",
        help="For sizes that keep coverage near its target: how far under.",
    ),
    click.option("--above", metavar="WIDTHS", help="With --below: how far over."),
    click.option("--within", metavar="WIDTHS", help="The same width for --below and --above."),
)


@click.command("table")
@terms_options("alpha", "delta", "order", "limit")
@_contents_options
@click.option("--pivot", is_flag=True, help="One column for each level, like a printed table.")
@click.option(
    "--across", metavar="AXES", help="Pivot with these across the top, such as confidence,coverage."
)
@click.option(
    "--caption", metavar="TEXT", help="Your own caption for Markdown, LaTeX or a workbook."
)
@click.option("--label", metavar="NAME", help="The label of a LaTeX table.")
@click.option(
    "-o", "--output", metavar="FILE", help="Write a .csv, .json, .parquet, .md, .tex or .xlsx."
)
@click.option(
    "--format",
    "form",
    type=click.Choice(list(WRITERS), case_sensitive=False),
    help="The format, if the file's name does not give it.",
)
@certificate_option
@json_option
def command(
    terms: Terms,
    contents: _Contents,
    pivot: bool,
    across: str | None,
    caption: str | None,
    label: str | None,
    output: str | None,
    form: str | None,
    certificate: str | None,
    as_json: bool,
) -> int:
    """Make a lookup table of ranks, sample sizes, levels that are reached, or plans.

    With --n and a coverage it gives ranks, and without --n sample sizes. With --n and --order or
    --failures, it gives whichever of coverage and confidence you leave out. Each number may be a
    list or FIRST:LAST:STEP, such as --failures 0,1,2 or --coverage 90%:99%:1%. Headings use your
    words. Without -o, a terminal gets Markdown and a pipe gets CSV.
    """
    table, words = contents.table(terms), list(vars(terms.wording).values())
    if "alpha" not in terms.texts and terms.wording.order == "failures":
        words[0] = "reliability"
    style = Style.of(table, pivot, across.split(",") if across else (), words, caption, label)
    if as_json and form not in (None, "json"):
        raise InputError(f"--json and --format {form} disagree; give one")
    form = "json" if as_json else form
    on_screen = output in (None, "-") and sys.stdout.isatty()
    if on_screen and form in ("parquet", "xlsx"):
        raise InputError(f"{form} is not text; name a file with -o")
    path = None if output == "-" else output
    with writing([certificate, path]):
        certify(certificate, lambda: claims.table(table))
        with progress_bar("Writing the table", len(table) > PIECE and not on_screen) as progress:
            if path is None:
                form = form or ("markdown" if on_screen else "csv")
                stream_table(style, sys.stdout.buffer, form, progress)
            else:
                save_table(style, path, form, progress)
    return HOLDS
