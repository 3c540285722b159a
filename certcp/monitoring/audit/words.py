"""Phrases that the reports on logs share."""

from fractions import Fraction

from certcp.cases.units import MEAN
from certcp.reports.questions import Question
from certcp.reports.words import counted, percent_of

TOO_MANY = "That is more than twice the misses allowed, though no test can rule out chance yet."
RECALIBRATE = "Find what has changed, and calibrate again on recent cases."
NO_PASS = "This is no pass."
STATE_ARITHMETIC = "Say how production computes, with --arithmetic."
GIVE_N = "If one calibration set gave the threshold, give its size as --n to allow for its luck."
ONE_FOR_ALL = "One calibration promises nothing within a group, so one that fails may need its own."
AT_DELTA = (
    "each group's is taken at delta itself, which is safe whether or not they shared delta; "
    "--rank GROUP=K states others"
)


def noun_of(question: Question | None) -> str:
    """What is covered or missed as a whole."""
    return "unit" if question and question.fields.get("cover", MEAN) != MEAN else "case"


def share(covered: int | Fraction, total: int, target: Fraction | None = None) -> str:
    return percent_of(covered.numerator, covered.denominator * total, target)


def coverage_seen(
    covered: int | Fraction, total: int, noun: str, target: Fraction | None, verb: str = "were"
) -> str:
    """A clause."""
    if total == 1 and verb == "were":
        verb = "was"
    return f"{share(covered, total, target)} of {counted(total, noun)} {verb} covered"


def amount(covered: int | Fraction) -> int | float:
    """A count, or about a sum of shares."""
    return int(covered) if covered.denominator == 1 else round(float(covered), 2)
