"""What a holdout test says, for a person and as JSON."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from certcp.errors import brief
from certcp.exact.real import Real
from certcp.inputs.numbers import to_text
from certcp.monitoring.audit.words import (
    AT_DELTA,
    GIVE_N,
    NO_PASS,
    ONE_FOR_ALL,
    RECALIBRATE,
    STATE_ARITHMETIC,
    TOO_MANY,
    coverage_seen,
    noun_of,
    share,
)
from certcp.monitoring.findings import CONSISTENT, INCONSISTENT, SHORT
from certcp.reports.answers import Answer, Fact, Listing, Record, level_record
from certcp.reports.sizes import with_sizes
from certcp.reports.words import (
    at_least,
    at_most,
    counted,
    level_words,
    percent,
    percent_at_least,
    percent_at_most,
)
from certcp.verdicts import BORDERLINE, INCONCLUSIVE

if TYPE_CHECKING:
    from certcp.monitoring.audit.holdout_report import Holdout

_ADVICE = {
    INCONSISTENT: RECALIBRATE,
    SHORT: f"{NO_PASS} A calibration on more rows makes such luck rarer.",
    INCONCLUSIVE: NO_PASS,
    BORDERLINE: f"{NO_PASS} {STATE_ARITHMETIC}",
}
_OWN_THRESHOLD = (
    "The log as a whole is covered. Give each group a threshold of its own, or if it has one, find "
    "what has changed."
)


def holdout_answer(test: "Holdout") -> Answer:
    record, noun = _record(test) | {"assumption": test.assumption}, noun_of(test.question)
    listing = None
    if test.groups:
        header = ["Group", "Verdict", "Covered", f"{noun.capitalize()}s", "True coverage"]
        if test.alpha is None and test.tests[0].alpha:
            header.append("Target")
        listing = Listing(
            header,
            test.ranked,
            lambda group: _row(*group)[: len(header)],
            lambda: {"groups": {str(name): _record(x) for name, x in test.groups.items()}},
        )
    headline = f"{test.finding.upper()}: {_headline(test, noun)}"
    answer = Answer(headline, _facts(test, noun), record, listing, method=_method(test))
    return with_sizes(answer, test.sizes, "Covered")


def _headline(test: "Holdout", noun: str) -> str:
    sentences = [_finding(test, noun)]
    part = next((x for x in test.tests if x.needed), None)
    if part is not None and part.alpha:
        sentences.append(
            f"A calibration on {counted(part.n or 0, 'row')} is too small to promise "
            f"{percent(1 - part.alpha)} with a finite threshold: {part.needed:,} are needed."
        )
    elif test.finding == INCONCLUSIVE and not any(x.lowest_passing for x in test.tests):
        sentences.append("The log is too short to fail, so test a longer one.")
    if test.finding == INCONSISTENT and _fails_only_in_groups(test):
        sentences.append(_OWN_THRESHOLD)
    elif test.finding != CONSISTENT:
        sentences.append(_ADVICE[test.finding])
    elif test.units and test.covered < (test.lowest_passing or 0) * test.total:
        rows = coverage_seen(test.covered, test.total, "row", _target(test))
        sentences.append(f"That is for units, which weigh the same; only {rows}.")
    return " ".join(sentences)


def _fails_only_in_groups(test: "Holdout") -> bool:
    in_groups = any(group.finding == INCONSISTENT for group in test.groups.values())
    return in_groups and test.evidence is not None and not test.fails(test.evidence.covered)


def _finding(test: "Holdout", noun: str) -> str:
    """What the worst test found."""
    groups = counted(len(test.groups), "group")
    whole = coverage_seen(test.covered, test.total, noun, _target(test))
    if test.finding == BORDERLINE:
        return f"rounding decides whether enough {noun}s are covered."
    if test.missed_together:
        return f"no group fails alone, but together they cover too few: {whole}."
    if test.finding == INCONCLUSIVE and test.too_many:
        return f"only {whole}. {TOO_MANY}"
    alike = [pair for pair in test.ranked if pair[1].finding == test.finding]
    if alike and (test.finding in (INCONSISTENT, SHORT) or alike[0][1].too_many):
        name, worst = alike[0]
        fault = "the misses cluster or coverage" if worst.clustered else "coverage"
        found = f"only {_seen(worst, noun)}. {TOO_MANY}" if worst.too_many else _one(worst, noun)
        return f"{fault} is too low in {len(alike):,} of {groups}. In {brief(str(name))}, {found}"
    if test.finding == INCONCLUSIVE:
        return f"{whole}."
    if test.evidence:
        others = " No group fails." if test and len(test.groups) > 1 else ""
        return _one(test, noun) + others
    terms = "its own target" if test.tests[0].alpha else "its own calibration"
    if test.alpha:
        terms = f"the target of {percent(1 - test.alpha)}"
    each = f"each of the {groups}" if len(test.groups) > 1 else "the one group"
    return f"{whole}, and {each} fits {terms}."


def _one(test: "Holdout", noun: str) -> str:
    """Of one test, without its groups."""
    counts = _about_counts(test, _seen(test, noun))
    if not test.clustered:
        return counts
    runs = counted(test.runs or 0, "unbroken run")
    return (
        f"the misses cluster in time: all {test.total - test.covered:,} lie in {runs}. In all, "
        f"{_seen(test, noun) + '.' if test.target != 'missed' else counts}"
    )


def _about_counts(test: "Holdout", seen: str) -> str:
    assert test.evidence is not None
    target = f"the target of {percent(1 - test.alpha)}" if test.alpha else ""
    calibration = f"calibration on {counted(test.n or 0, 'row')}"
    if test.target == "missed":
        luck = f" An unlucky {calibration} can explain that." if test.explained else ""
        return f"only {seen}, which misses {target}.{luck}"
    if test.explained is False:
        return f"only {seen}, which is fewer than a {calibration} should cover."
    if test.alpha and test.target == "met" and test.interval[0] >= 1 - test.alpha:
        return f"{seen}, which meets {target} with {_confidence(test)}."
    if test.alpha and test.evidence.mean < 1 - test.alpha:
        return f"{seen}, which fits {target}, since chance can explain the gap."
    return f"{seen}, which fits {target or f'a {calibration}'}."


def _target(test: "Holdout") -> Fraction | None:
    return 1 - test.alpha if test.alpha else None


def _confidence(test: "Holdout") -> str:
    return f"{percent_at_least(1 - test.significance)} confidence"


def _seen(test: "Holdout", noun: str) -> str:
    if not (test.units and test.evidence):
        return coverage_seen(test.covered, test.total, noun, _target(test))
    mean = share(test.evidence.covered, test.units, _target(test))
    return f"{mean} of cases were covered on average over {counted(test.units, 'unit')}"


def _facts(test: "Holdout", noun: str) -> list[Fact]:
    covered = f"{test.covered:,} of {counted(test.total, noun)}."
    if test.most_covered is not None:
        covered += f" That is the fewest; another arithmetic covers {test.most_covered:,}."
    facts = [("Covered", covered)]
    if test.evidence:
        facts += [
            ("True coverage", f"With {_confidence(test)}, it is {_range(test)}."),
            ("Leeway", f"It takes {_failing(test)}."),
        ]
    else:
        name, lowest = test.ranked[0]
        facts.append(("Leeway", f"In {brief(str(name))}, it takes {_failing(lowest)}."))
    if high := sum(x.too_high is not None for x in test.tests):
        where = "" if test.too_high is not None else f" in {counted(high, 'group')}"
        words = f"Coverage{where} is far higher than the calibration should give. That is no "
        words += "failure: scores may be tied, or the threshold larger than it need be."
        facts.append(("Note", words))
    if test.law and not all(test.groups.values()):
        facts.append(("Note", ONE_FOR_ALL))
    if test.finding == INCONSISTENT and any(x.target == "missed" and not x.n for x in test.tests):
        facts.append(("Note", GIVE_N))
    if test.missed_together:
        facts.append(("Note", "If the groups are one log, test those two counts."))
    return facts


def _range(test: "Holdout") -> str:
    (lower, upper), target = test.interval, _target(test)
    return f"{percent_at_least(lower, target)} to {percent_at_most(upper, target)}"


def _failing(test: "Holdout") -> str:
    lowest = test.lowest_passing or Fraction(0)
    if not lowest:
        return "a longer log before any coverage could be too low"
    count = "" if test.units else f" ({int(lowest * test.total):,} of {test.total:,})"
    return f"a coverage under {percent_at_least(lowest)}{count} to fail"


def _row(name: Any, test: "Holdout") -> list[str]:
    assert test.evidence is not None
    target = _target(test)
    return [
        str(name),
        f"{test.finding}: misses cluster" if test.clustered else test.finding,
        share(test.evidence.covered, test.evidence.size, target),
        f"{test.total:,}",
        _range(test),
        percent(target) if target else "",
    ]


def _method(test: "Holdout") -> list[Fact]:
    lines = [("Levels", level_words(test.alpha, test.delta))] if test.alpha else []
    words = f"{to_text(test.significance)}: the chance that a healthy model is called inconsistent"
    if test.groups:
        spent = sum((group.significance for group in test.groups.values()), Fraction(0))
        words += f"; the groups share {to_text(spent)} of it"
    lines += [("Significance", words), *_tests(test)]
    if test.ranks_at_delta:
        lines.append(("Ranks", AT_DELTA))
    source = "Hoeffding-Bentkus" if test.tests[0].units else "Clopper-Pearson"
    return [*lines, ("Interval", f"{' to '.join(_interval(test))} ({source})")]


def _tests(test: "Holdout") -> list[Fact]:
    if (evidence := test.evidence) is None:
        return []
    lines, method = [], "Hoeffding-Bentkus" if test.units else "binomial"
    rejects = f"it rejects at {to_text(test.cut)} or less"
    if (law := test.law) is not None:
        words = f"rank {law.k} of {law.n}, which covers at least {at_least(law.mean)} on average"
        infinite = f"an infinite threshold on {law.n} scores, which covers every case"
        p_value, cut = evidence.unexplained(law, test.cut)
        how = f"{method}, against the calibration's floor" if test.units else "Beta-binomial"
        chance = f"p {_chance(p_value)} for so few covered ({how})"
        lines += [
            ("Calibration", infinite if law.k > law.n else words),
            ("Its test", f"{chance}; it rejects at {to_text(cut)} or less"),
        ]
    if (p_target := test.target_p_value) is not None:
        words = f"p {_chance(p_target)} for so few covered at the target ({method})"
        lines.append(("Target's test", f"{words}; {rejects}"))
    if test.cluster_p_value is not None:
        words = f"p {_chance(test.cluster_p_value)} for so few runs of misses ({test.runs})"
        lines.append(("Order's test", f"{words}; {rejects}"))
    if test.too_high is not None:
        lines.append(("Too high", f"p = {at_most(test.too_high)} for so many without ties"))
    return lines


def _chance(p_value: Real) -> str:
    return "> 0.999" if p_value > Fraction(999, 1000) else f"= {at_most(p_value)}"


def _record(test: "Holdout") -> Record:
    names = "p_value", "target_p_value", "cluster_p_value", "too_high"
    chances = {name: getattr(test, name) for name in names}
    lowest = None if test.lowest_passing is None else at_least(test.lowest_passing, 12)
    return {
        "verdict": test.finding,
        "covered": test.covered,
        "most_covered": test.covered if test.most_covered is None else test.most_covered,
        **{x: getattr(test, x) for x in ("total", "units", "n", "rank", "needed")},
        **(level_record(test.alpha, test.delta) if test.alpha else {}),
        "significance": to_text(test.significance),
        **{x: getattr(test, x) for x in ("explained", "target", "missed_together", "too_many")},
        "runs": test.runs,
        "clustered": test.clustered,
        **{name: None if x is None else at_most(x, 12) for name, x in chances.items()},
        "lowest_passing": lowest,
        "interval": _interval(test),
    }


def _interval(test: "Holdout") -> list[str]:
    lower, upper = test.interval
    return [at_least(lower), at_most(upper)]
