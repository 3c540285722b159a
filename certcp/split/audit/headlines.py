"""The first line of a threshold's audit: its promise, or what broke it, and what to deploy."""

from fractions import Fraction
from typing import Any

from certcp.inputs.numbers import extended, nearest_float, to_text
from certcp.scores.arithmetic import EXACT
from certcp.scores.derived import Derived
from certcp.scores.formulas import SCALED_SIZE, SIZE
from certcp.split.audit.findings import AuditFindings
from certcp.split.audit.wording import COLLECT, covered_words, promise, target_words, too_few
from certcp.verdicts import BORDERLINE, CONSERVATIVE, HOLDS

SAME_SCALE = (
    "Check that these are the scores that production uses, in its units, with any logarithm, and "
    "in its direction. Only if they are,"
)


def headline_of(audit: AuditFindings) -> str:
    verdict, safe = audit.verdict, shown(audit, audit.safe_threshold)
    if verdict is None and audit.is_finite:
        kept = promise(audit, covered_words(audit))
        return f"The required threshold is {safe}: {kept}."
    if verdict is None:
        return f"No finite threshold exists: {too_few(audit)}. {COLLECT}"
    if verdict.status == HOLDS:
        spare = f" A threshold of {safe} would be enough." if verdict == CONSERVATIVE else ""
        return f"{verdict.upper()}: {promise(audit, _event(audit))}.{spare}"
    deployed, target = f"a threshold of {shown(audit, audit.threshold)}", target_words(audit)
    if verdict == BORDERLINE:
        short = f"{deployed} falls short of {target}, if only by a rounding"
        if audit.arithmetic != EXACT:
            short = f"rounding in production can take {deployed} short of {target}"
        return f"BORDERLINE: {short}. This is no pass. Deploy {safe} with all its digits."
    if not audit.is_finite:
        return f"INVALID: no finite threshold is valid: {too_few(audit)}. {COLLECT}"
    if is_off_scale(audit):
        return (
            f"INVALID: the threshold and the scores look like different scales, since {deployed} "
            f"covers only {audit.accepted:,} of {audit.n:,} cases. {SAME_SCALE} deploy {safe}."
        )
    fault = "narrow" if len(audit.ends) > 1 else "low" if audit.ends[0].sign > 0 else "high"
    return f"INVALID: {deployed} is too {fault} to promise {target}. Deploy {safe} instead."


def is_off_scale(audit: AuditFindings) -> bool:
    """No slip in a rank covers so few. The required threshold may then be in the wrong units."""
    return audit.n >= 20 and 20 * audit.accepted < audit.required_rank


def _event(audit: AuditFindings) -> str:
    """What a new case does if the deployed threshold covers it."""
    end, threshold = audit.ends[-1], shown(audit, audit.threshold)
    formula = end.scores.formula if isinstance(end.scores, Derived) else None
    is_plain = audit.cover is None and len(audit.ends) == 1 and audit.rank <= audit.n
    if is_plain and formula is None:
        sides = ("of at most", "below") if end.sign > 0 else ("of at least", "above")
        return f"have a score {sides[end.strict]} {threshold}"
    if is_plain and formula is SIZE and end.sign > 0:
        return f"be within {threshold} of the prediction"
    if is_plain and formula is SCALED_SIZE and end.sign > 0:
        return f"be within {threshold} times their scale of the prediction"
    return f"{covered_words(audit)} at a threshold of {threshold}"


def texts(audit: AuditFindings, threshold: Any) -> list[str]:
    return [to_text(extended(x, "threshold")) for x in audit.per_end(threshold)]


def shown(audit: AuditFindings, threshold: Any) -> str:
    return " to ".join(
        f"{text} (about {nearest_float(Fraction(text)):.6g})" if "/" in text else text
        for text in texts(audit, threshold)
    )
