"""What a test for a shift says, for a person and as JSON."""

from fractions import Fraction
from typing import TYPE_CHECKING

from certcp.inputs.numbers import nearest_float, to_text
from certcp.reports.answers import Answer, Fact, Listing, Record
from certcp.reports.words import at_least, at_most, counted, percent_at_least, percent_of
from certcp.shift.law import BOUNDED
from certcp.shift.walks import Gap
from certcp.verdicts import FAILS, INCONCLUSIVE

if TYPE_CHECKING:
    from certcp.shift.report import Shift


def shift_answer(test: "Shift") -> Answer:
    listing = None
    if test.of_scores:
        header = ["A threshold that covers, in the calibration", "covers in new cases"]
        listing = Listing(header, test.at_levels(), lambda gap: _shares(test, gap), dict)
    headline = f"{test.finding.upper()}: {_headline(test)}"
    return Answer(headline, _facts(test), _record(test), listing, method=_method(test))


def _headline(test: "Shift") -> str:
    if test.finding == INCONCLUSIVE:
        return f"with {_sizes(test)}, no shift could have shown. This is no pass. Test more cases."
    if test.finding.status == FAILS:
        if not test.of_scores:
            return f"the values have moved. {_gap(test)} Check coverage when the outcomes arrive."
        moved = "fallen" if test.gap.fall > 0 else "risen"
        found = f"coverage has {moved} by more than chance explains. {_gap(test)}"
        if test.deployed is not None:
            threshold, (ours, theirs) = test.deployed[0], _shares(test, test.deployed[1])
            found = (
                f"the scores have moved by more than chance explains. Your threshold of "
                f"{threshold} covers {ours} of the calibration and {theirs} of new cases."
            )
        return f"{found} Calibrate again on recent cases."
    kind = "fall in coverage" if test.of_scores and not test.two_sided else "shift"
    if not (test.of_scores or test.two_sided):
        kind = f"shift to {_side(test)} values"
    beyond = f" of more than {_points(to_text(100 * test.tolerance))}" if test.tolerance else ""
    return (
        f"no {kind}{beyond} is found. With {_confidence(test)}, any that went unseen is at most "
        f"{_points(at_most(100 * test.shift_upper, 3))}."
    )


def _facts(test: "Shift") -> list[Fact]:
    facts = [("Compared", f"{_sizes(test)}.")]
    if test.finding.status == FAILS:
        words = f"{_about(test.statistic)} in these samples."
        if test.deployed is not None:
            words += f" {_gap(test)}"
        if test.shift_lower:
            least = at_least(100 * test.shift_lower, 3)
            words += f" With {_confidence(test)}, the true gap is at least {least}."
        if test.tolerance:
            words += f" The tolerance is {to_text(100 * test.tolerance)}."
        return [*facts, ("Largest gap", words)]
    if test.statistic:
        facts.append(("Largest gap", f"{_gap(test)} That is {_about(test.statistic)}."))
    rise = -test.walk.extremes()[1].fall
    if test.p_value <= test.significance:
        facts.append(("Note", "Chance does not explain that gap, but it may be within tolerance."))
    elif not test.two_sided and rise > test.tolerance + test.margin:
        side = "larger" if test.higher_is_better else "smaller"
        words = f"The new values are {side}, by up to {_about(rise)} of their share."
        facts.append(("Note", f"{words} Only a two-sided test counts that."))
    return facts


def _method(test: "Shift") -> list[Fact]:
    against = "any other" if test.two_sided else _side(test)
    how, sign = "counted over every way to deal the scores to the two samples, with ties", "="
    if test.method == BOUNDED:
        how, sign = "by a proved bound, which stands in where the exact count is slow or tiny", "<="
    true = (
        f"at least {at_least(test.shift_lower)} and at most {at_most(test.shift_upper)}, each at "
        "that significance if all cases are drawn independently"
    )
    return [
        ("Test", f"two-sample Kolmogorov-Smirnov, against {against} new values"),
        ("Significance", to_text(test.significance)),
        ("Chance", f"p {sign} {at_most(test.p_value)} with no shift at all, {how}"),
        ("True gap", true),
    ]


def _side(test: "Shift") -> str:
    return "smaller" if test.higher_is_better else "larger"


def _sizes(test: "Shift") -> str:
    return f"{counted(test.n, 'calibration case')} and {counted(test.m, 'new one')}"


def _confidence(test: "Shift") -> str:
    return f"{percent_at_least(1 - test.significance)} confidence"


def _points(number: str) -> str:
    return f"{number} percentage point{'' if number == '1' else 's'}"


def _about(gap: Fraction) -> str:
    return _points(f"{float(100 * gap):.3g}")


def _shares(test: "Shift", gap: Gap) -> list[str]:
    return [percent_of(gap.calibration, test.n), percent_of(gap.new, test.m)]


def _gap(test: "Shift") -> str:
    (ours, theirs), at = _shares(test, test.gap), f"{nearest_float(test.threshold):.6g}"
    if test.of_scores:
        return f"A threshold of {at} covers {ours} of the calibration and {theirs} of new cases."
    side = "at least" if test.higher_is_better else "at most"
    return f"{ours} of the calibration's values are {side} {at}, and {theirs} of the new ones."


def _record(test: "Shift") -> Record:
    return {
        "verdict": test.verdict,
        "n": test.n,
        "m": test.m,
        "significance": to_text(test.significance),
        "tolerance": to_text(test.tolerance),
        "two_sided": test.two_sided,
        "higher_is_better": test.higher_is_better,
        "statistic": to_text(test.statistic),
        "threshold": to_text(test.threshold),
        "calibration_covered": test.gap.calibration,
        "new_covered": test.gap.new,
        "p_value": at_most(test.p_value, 9),
        "method": test.method,
        "shift_lower": at_least(test.shift_lower),
        "shift_upper": at_most(test.shift_upper),
        "assumption": test.assumption,
    }
