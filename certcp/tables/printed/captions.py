"""What a table holds, in the words of its headings."""

from certcp.split.guarantees import LOWER, TWO_SIDED, UPPER
from certcp.tables.style import Style

_LIMITS = {
    UPPER: "the score of that order, largest first,",
    LOWER: "the score of that order, smallest first,",
    TWO_SIDED: "the two-sided interval between the scores of that order from each end",
}
_RANKS = {
    "rank": "The least rank among n scores, smallest first, whose threshold",
    "lower_rank": "The greatest rank among n scores, smallest first, whose score as a lower limit",
    "upper_rank": "The closest ranks among n scores, smallest first, whose two-sided interval",
    "max_order": "The greatest order among n scores, counted from the limit's own end, whose score",
}


def caption(style: Style) -> str:
    """The user's, on one line, or else certcp's own."""
    if style.caption is not None:
        return " ".join(style.caption.split())
    table, words = style.table, style.wording
    share = "1 - alpha" if words.alpha == "alpha" else f"the stated {words.alpha}"
    sure = "with the stated confidence"
    if words.delta == "delta":
        sure = "for all but a share delta of calibration sets"
    if table.kind == "reach_table":
        sure = sure if "delta" in table.levels else "with the confidence in the table"
        share = share if "alpha" in table.levels else "the share in the table"
    elif "delta" not in table.levels:
        sure = "on average over calibration sets"
    counts_failures = "max_failures" in table.answers or words.order == "failures"
    tests = counts_failures or "good" in table.levels
    text = _of_tests(style, share, sure) if tests else _of_limits(style, share, sure)
    text += " Levels that are reached are rounded down." * table.answers[-1].endswith("_reached")
    if tests:
        return f"{text} Assumes that items fail independently, at one rate."
    return f"{text} Accept rule: {table.accept_rule}. Assumes {table.assumption} scores."


def _of_tests(style: Style, share: str, sure: str) -> str:
    shows = f"a success rate of at least {share}, {sure.replace('calibration sets', 'tests')}"
    return {
        "rank_table": f"The most failures among n items that still show {shows}.",
        "size_table": f"The least n at which a test with so many failures shows {shows}.",
        "reach_table": f"A test of n items with so many failures shows {shows}.",
        "plan_table": f"The least n, and the failures to allow, at which a test shows {shows}, "
        "and rejects the failure rate good with chance at most beta.",
    }[style.table.kind]


def _of_limits(style: Style, share: str, sure: str) -> str:
    table, promise = style.table, f"accepts a new score with probability at least {share}, {sure}"
    if table.kind == "rank_table":
        subject = _RANKS["upper_rank" if table.limit == TWO_SIDED else table.answers[0]]
        return f"{subject} {promise}. An entry of none means that no finite limit exists."
    if table.kind == "size_table":
        return f"The least n at which {_LIMITS[table.limit]} {promise}."
    if table.kind == "reach_table":
        return f"Among n scores, {_LIMITS[table.limit]} {promise}."
    return (
        f"The first n at which the marginal rank's coverage keeps so near {share}, {sure}, and the "
        "least n from which it always does."
    )
