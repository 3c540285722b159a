"""What monitoring says, for a person and as JSON."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from certcp.errors import brief
from certcp.inputs.numbers import to_text
from certcp.monitoring.audit.words import (
    AT_DELTA,
    GIVE_N,
    NO_PASS,
    ONE_FOR_ALL,
    RECALIBRATE,
    STATE_ARITHMETIC,
    TOO_MANY,
    amount,
    coverage_seen,
    noun_of,
    share,
)
from certcp.monitoring.findings import ALARM, QUIET, SHORT, WARNING
from certcp.monitoring.watches import Watch
from certcp.reports.answers import Answer, Fact, Listing, Record
from certcp.reports.sizes import with_sizes
from certcp.reports.words import counted, level_words, percent, percent_at_least, percent_at_most
from certcp.verdicts import BORDERLINE, INCONCLUSIVE

if TYPE_CHECKING:
    from certcp.monitoring.audit.monitor_report import Monitor


@dataclass(frozen=True)
class _Unlisted:
    """Without groups, only JSON has more to say."""

    record: Callable[[], Record]

    def __str__(self) -> str:
        return ""


def monitor_answer(log: "Monitor") -> Answer:
    record = _outcome(log, log.watches[0][1]) | {"verdict": log.finding, "periods": log.periods}
    record |= {"significance": to_text(log.significance), "unfinished": log.unfinished}
    record |= {"together": _label(log, log.together), "too_many": log.too_many}
    record |= {name: x and to_text(x) for name, x in (("alpha", log.alpha), ("delta", log.delta))}
    record["assumption"] = log.assumption
    headline = f"{log.finding.upper()}: {_headline(log)}"
    answer = Answer(headline, _facts(log), record, _listing(log), method=_method(log))
    return with_sizes(answer, log.sizes, "Covered")


def _label(log: "Monitor", period: int | None) -> str | None:
    return None if period is None else log.labels[period]


def _where(name: Any, watch: Watch, log: "Monitor") -> str:
    return "" if watch is log.whole else f" in group {brief(str(name))}"


def _seen(log: "Monitor", covered: int | Fraction, total: int, target: Fraction | None) -> str:
    """Coverage that is worked out from a threshold is not known to be what production gave."""
    is_worked_out = log.question is not None and "threshold" in log.question.fields
    verb = "would have been" if is_worked_out else "were"
    if log.watches[0][1].rule.by_unit:
        return f"{share(covered, total, target)} of cases {verb} covered on average over units"
    return coverage_seen(covered, total, noun_of(log.question), target, verb)


def _overall(log: "Monitor", watch: Watch | None = None) -> str:
    if watch is not None:
        return _seen(log, sum(watch.covered), sum(watch.total), watch.rule.target)
    return _seen(log, sum(log.covered), sum(log.total), log.alpha and 1 - log.alpha)


def _against(log: "Monitor", watch: Watch) -> str:
    if log.has_target:
        return f"the target of {percent(watch.rule.target)}"
    return f"the calibration's {percent_at_least(watch.rule.target)}"


def _headline(log: "Monitor") -> str:
    name, first = log.watches[0]
    where = _where(name, first, log)
    if log.finding == ALARM:
        words = f"coverage{where} was too low by {_label(log, first.alarm)}. {_fall(log, first)}"
        if log.groups:
            alarms = sum(x.verdict == ALARM for x in log.groups.values())
            words += f" There are alarms in {alarms:,} of {counted(len(log.groups), 'group')}."
        return f"{words} {RECALIBRATE}"
    if log.finding == WARNING:
        words = f"{log.labels[-1]} would alarm{where} if it ended now."
        return f"{words} {_fall(log, first)} {NO_PASS} Look again when it is over."
    if log.finding == BORDERLINE:
        return f"rounding decides whether the log alarms{where}. {NO_PASS} {STATE_ARITHMETIC}"
    if log.finding == SHORT:
        name, low = next(x for x in log.watches[::-1] if x[1].verdict == SHORT)
        return (
            f"only {_overall(log, low)}{_where(name, low, log)}, which plainly misses "
            f"{_against(log, low)}, though no period has alarmed. {NO_PASS} Calibrate again, on "
            "more cases if you can."
        )
    if log.together is not None:
        return (
            "no group alarms alone, but together they covered less than any of them should by "
            f"{_label(log, log.together)}. {NO_PASS}"
        )
    if log.finding == QUIET:
        return _quiet(log)
    if all(x.verdict == INCONCLUSIVE for _, x in log.watches):
        return f"the log is too short to alarm, even if nothing were covered. {NO_PASS}"
    return f"only {_overall(log)}. {TOO_MANY} {NO_PASS}"


def _fall(log: "Monitor", watch: Watch) -> str:
    """The window that alarms, or warns."""
    assert watch.window is not None
    periods, covered, total = watch.window
    span = "that period" if periods == 1 else f"the {periods:,} periods up to then"
    against = _against(log, watch)
    if watch.before:
        against = f"{share(*watch.before, watch.rule.target)} before and {against}"
    return f"In {span}, {_seen(log, covered, total, watch.rule.target)}, against {against}."


def _quiet(log: "Monitor") -> str:
    words = f"no fall in coverage is found in {counted(len(log.labels), 'period')}"
    if log.groups:
        words += f" and {counted(len(log.groups), 'group')}"
    words += f". In all, {_overall(log)}"
    if log.alpha is None:
        words += "."
    elif sum(log.covered) < (1 - log.alpha) * sum(log.total):
        words += f": under the target of {percent(1 - log.alpha)}, but not by enough to alarm."
    else:
        words += f", against the target of {percent(1 - log.alpha)}."
    if few := sum(x.verdict == INCONCLUSIVE for x in log.groups.values()):
        words += f" Too short to alarm: {few:,} of the groups."
    return words


def _facts(log: "Monitor") -> list[Fact]:
    first, noun = log.watches[0][1], noun_of(log.question)
    span = f"from {log.labels[0]} to {log.labels[-1]}" if log.labels[1:] else f"in {log.labels[0]}"
    covered = f"{share(sum(log.covered), sum(log.total), first.rule.target)} {span}."
    last = f"The last period{', which is not over,' if log.unfinished else ''} has no outcome."
    if log.total[-1]:
        last = f"In the last period{', which is not over' if log.unfinished else ''}, "
        last += f"{_seen(log, log.covered[-1], log.total[-1], first.rule.target)}."
    facts = [("Covered", f"{covered} {last}")]
    if first.window:
        facts.append(("Fall began", f"In about {_label(log, first.change)}. That is an estimate."))
    elif log.whole and (coming := log.limits_of(log.whole)):
        most, size = coming[0].own, coming[0].windows[0].total
        cases = counted(size, "unit" if first.rule.by_unit else noun)
        words = f"It cannot alarm on {cases}."
        if most >= 0:
            words = f"It alarms if at most {most:,} of {cases} are covered ({share(most, size)})."
        facts.append(("This period" if log.unfinished else "Next period", words))
    when = (
        "however long you watch" if log.periods is None else f"in {counted(log.periods, 'period')}"
    )
    chance = (
        f"For a healthy model, the chance of any is at most {percent_at_most(log.significance)}"
    )
    facts.append(("False alarms", f"{chance}{' over all groups' if log.groups else ''}, {when}."))
    if log.whole and log.whole.rule.law and any(x.window for x in log.groups.values()):
        facts.append(("Note", ONE_FOR_ALL))
    if first.window and first.rule.law is None:
        facts.append(("Note", GIVE_N))
    return facts


def _method(log: "Monitor") -> list[Fact]:
    lines = [("Levels", level_words(log.alpha, log.delta))] if log.alpha else []
    rule = log.watches[0][1].rule
    windows = "each period" if rule.by_unit else "the last 1, 2, 4, ... periods and the whole log"
    tests = "a floor, and the periods before them" if rule.compares else "a floor"
    lines += [
        ("Counts", f"{amount(sum(log.covered))} of {sum(log.total)} in {len(log.labels)} periods"),
        ("Tests", f"after each period, {windows} against {tests}"),
        ("Significance", f"{to_text(log.significance)}, shared among all of them"),
    ]
    if log.whole:
        lines.append(("Floor", _floor(log.whole)))
    if log.ranks_at_delta:
        lines.append(("Ranks", AT_DELTA))
    return lines


def _floor(watch: Watch) -> str:
    law, floor = watch.rule.law, percent(watch.rule.floor)
    if law is None:
        return f"{floor}, the target itself"
    return (
        f"A healthy calibration on {counted(law.n, 'row')}, at rank {law.k:,}, covers at least "
        f"{floor}. At most {percent_at_most(watch.rule.significance / 2)} of them cover less."
    )


def _outcome(log: "Monitor", watch: Watch) -> Record:
    window, before = watch.window, watch.before
    return {
        "verdict": watch.verdict,
        "alarm": _label(log, watch.alarm),
        "change": _label(log, watch.change),
        "window": window and window._asdict() | {"covered": amount(window.covered)},
        "before": before and {"covered": before[0], "total": before[1]},
    }


def _terms(log: "Monitor", watch: Watch) -> Record:
    law, limits = watch.rule.law, log.limits if watch is log.whole else log.limits_of(watch)
    return {
        "covered": list(map(amount, watch.covered)),
        "total": list(watch.total),
        "n": law and law.n,
        "rank": law and law.k,
        "target": to_text(watch.rule.target),
        "floor": to_text(watch.rule.floor),
        "share": to_text(watch.rule.significance),
        "next": {"alarm_at": limits[0].own, "total": limits[0].windows[0].total}
        if limits
        else None,
        "limits": [
            {"ahead": ahead, "periods": x.periods, "total": x.total, "alarm_at": x.covered}
            for ahead, windows, _ in limits
            for x in windows
        ],
    }


def _details(log: "Monitor") -> Record:
    record: Record = {"labels": list(log.labels), "covered": list(map(amount, log.covered))}
    record |= {"total": list(log.total)} | (_terms(log, log.whole) if log.whole else {})
    if log.groups:
        record["groups"] = {
            str(name): _outcome(log, x) | _terms(log, x) for name, x in log.groups.items()
        }
    return record


def _listing(log: "Monitor") -> Listing | _Unlisted:
    if not log.groups:
        return _Unlisted(partial(_details, log))
    noun = "unit" if log.watches[0][1].rule.by_unit else noun_of(log.question)
    header = [
        "Group",
        "Verdict",
        "Covered",
        f"{noun.capitalize()}s",
        "Target",
        "Alarm",
        "Fall began",
    ]
    shown = len(header) if log.watches[0][1].window else -2
    return Listing(
        header[:shown], log.ranked, lambda x: _group_row(log, *x)[:shown], partial(_details, log)
    )


def _group_row(log: "Monitor", name: Any, watch: Watch) -> list[str]:
    total, target = sum(watch.total), watch.rule.target
    return [
        "(all)" if watch is log.whole else str(name),
        watch.verdict,
        share(sum(watch.covered), total, target) if total else "",
        f"{total:,}",
        percent(target) if log.has_target else "none",
        _label(log, watch.alarm) or "",
        _label(log, watch.change) or "",
    ]
