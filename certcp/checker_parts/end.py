"""One threshold on one column of scores."""

import operator

from .data import read_scores
from .fields import INF, MINUS_INF, Fields, Rejected, require

TESTS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}


def accepted_by(end: Fields, texts: list[str]) -> tuple[list[bool], bool, str]:
    """Which scores it accepts, whether it accepts every one that can occur, and that in words."""
    sign, threshold = end.choice("accepts", *TESTS), end.number("threshold")
    ceiling = end.probability("ceiling") if "ceiling" in end.left else INF
    scores, accepts = read_scores(texts), TESTS[sign]
    under = ceiling == INF or max(scores, default=MINUS_INF) <= ceiling
    require(under, "a score exceeds the ceiling", Rejected)
    within = [accepts(score, threshold) for score in scores]
    extreme, infinity = (ceiling, INF) if "<" in sign else (MINUS_INF, MINUS_INF)
    endless = accepts(extreme, threshold) or (threshold == extreme == infinity and all(within))
    words = f"score {sign} {end.given['threshold']} accepts {sum(within)} of {len(scores)}"
    if "ceiling" in end.given:
        words += f" ({end.words('ceiling')})"
    if endless and not accepts(infinity, threshold):
        words += ", and all others provided that no score can ever fall outside"
    return within, endless, words + origin(end)


def origin(part: Fields) -> str:
    if "arithmetic" not in part.left:
        return ""
    require(isinstance(name := part.take("arithmetic"), str), "arithmetic must be text", Rejected)
    return f" (said to be in {name[:100]!a})"
