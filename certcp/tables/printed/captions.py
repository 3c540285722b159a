"""What a table holds, in the words of its headings."""

import re

from certcp.reports.words import how_sure, percent
from certcp.split.guarantees import LOWER, TWO_SIDED, UPPER
from certcp.split.report import ASSUMES, COVERED, UNITS_FAIL
from certcp.tables.style import Style

_LIMITS = {
    UPPER: "the score of that order, largest first, as the threshold",
    LOWER: "the score of that order, smallest first, as a lower limit",
    TWO_SIDED: "the scores of that order from each end as two-sided limits",
}
_RANKS = {
    "rank": "Sort the scores, smallest first, and use the one of this rank as the threshold",
    "lower_rank": "Sort the scores, smallest first, and use the one of this rank as a lower limit",
    "upper_rank": "Sort the scores, smallest first, and use those of these ranks as two-sided "
    "limits",
    "max_order": "Count the scores from the limit's own end, and use the one of this order",
    "max_failures": "Use as the threshold the score that has this many beyond it",
}


def caption(style: Style) -> str:
    """The user's, on one line, or else certcp's own."""
    if style.caption is not None:
        return " ".join(style.caption.split())
    table = style.table
    sentences = _of_tests(style) if style.counts_failures else _of_limits(style)
    if table.answers[-1].endswith("_reached"):
        sentences.insert(1, "Levels that are reached are rounded down.")
    return style.wording.say(" ".join(sentences))


def _of_tests(style: Style) -> list[str]:
    table, words = style.table, style.wording
    if "alpha" not in table.levels:
        rate = "the coverage in the table"
    elif _is_one_level(style, "alpha"):
        rate = words.rate(table.levels["alpha"][0])
    else:
        rate = "a failure rate of alpha" if words.alpha == "alpha" else f"the stated {words.alpha}"
    shows = f"{rate} or better, {_how_sure(style)}"
    text = {
        "rank_table": f"The most failures that a test may have and still show {shows}. An entry "
        "of none means that the test is too small to show it.",
        "size_table": f"The fewest units to test, with so many failures allowed, to show {shows}.",
        "reach_table": f"A test of so many units, with so many failures, shows {shows}.",
        "plan_table": f"The fewest units to test, and the failures to allow, to show {shows}. A "
        "product with the failure rate good fails the test with a chance of at most beta.",
    }
    return [text[table.kind], f"Assumed: {UNITS_FAIL}"]


def _of_limits(style: Style) -> list[str]:
    table, word = style.table, style.wording.alpha
    if "alpha" not in table.levels:
        share = "the share in the table"
    elif _is_one_level(style, "alpha"):
        share = percent(1 - table.levels["alpha"][0])
    else:
        share = "a share 1 - alpha" if word == "alpha" else "the stated share"
    sure = _how_sure(style)
    promise = f"{sure}, at least {share} of new cases will be covered."
    if table.kind == "rank_table":
        use = _RANKS["upper_rank" if table.limit == TWO_SIDED else table.answers[0]]
        text = f"{use}: {promise} An entry of none means that there are too few scores."
    elif table.kind == "size_table":
        text = f"The fewest scores to collect. Use {_LIMITS[table.limit]}: {promise}"
    elif table.kind == "reach_table":
        text = f"Use {_LIMITS[table.limit]}: {promise}"
    else:
        text = (
            f"How many scores keep the usual threshold's coverage so near {share}, {sure}. The "
            "size first is the least that does, and every size from stable on does."
        )
    return [text, COVERED[table.limit], f"Assumed: {ASSUMES[table.assumption]}"]


def _how_sure(style: Style) -> str:
    table = style.table
    if "delta" not in table.levels:
        return "with the confidence in the table" if table.kind == "reach_table" else how_sure(None)
    if _is_one_level(style, "delta"):
        return how_sure(table.levels["delta"][0])
    if style.wording.delta == "delta":
        return "with confidence 1 - delta"
    return "with the stated confidence"


def _is_one_level(style: Style, role: str) -> bool:
    """Whether the whole table has one, which is a short percentage."""
    levels = style.table.levels[role]
    return len(levels) == 1 and bool(re.fullmatch(r"[\d.]{1,9}%", percent(levels[0])))
