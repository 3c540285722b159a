"""Questions that the options leave open. Each is asked only if its answer changes the status."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from certcp.cli.cases import Cases
from certcp.errors import InputError, brief
from certcp.files.layout import canonical
from certcp.files.mixtures import beside_test_rows, not_all_calibration
from certcp.files.score_columns import Columns, read_scores
from certcp.inputs.numbers import extended, nearest_float
from certcp.inputs.units import Units
from certcp.scores.columns import Scores, doubles
from certcp.split.commands._rules import Rule
from certcp.verdicts import BORDERLINE, CONSERVATIVE, VALID

_ID = re.compile(
    r"(.*_)?(id|uuid|mrn)|id_.*|(patient|subject|participant|person|user|customer|client|household"
    r"|series|unit|device|account|session)(_?(id|no|nr|number|code|name|key))?"
)


def refuse_test_rows(result: Any, judge: Callable[[Cases], Any], cases: Cases) -> None:
    """Test rows may serve to make a threshold, but a deployed one was likely made without them."""
    if result.verdict is None:
        return
    for name, values, _ in beside_test_rows(cases.sheet, cases.settled):
        with suppress(InputError):
            if judge(cases.only(name, values)).verdict.status == result.verdict.status:
                continue
        raise not_all_calibration(cases.sheet, name, values)


def unless_rows_repeat(
    result: Any, by_unit: Callable[[Units], Any], cases: Cases, used: Collection[Any]
) -> Any:
    """delta counts on independent rows, and those of one patient or series are not."""
    if result.verdict is not None and not result.passed:
        return result
    for name, units in _repeating_ids(cases, used):
        if result.verdict is None or not by_unit(units).passed:
            raise InputError(
                f"{brief(name)} repeats: {len(units.codes)} rows have {units.size} values. If rows "
                f"that share one are alike, delta would be false; pass --unit {brief(name)}, or "
                "--independent if they are not"
            )
        note = (
            f"{name!r} repeats. This passes with --unit too, whose figures hold if rows are alike."
        )
        result = replace(result, notes=(*result.notes, note))
    return result


def _repeating_ids(cases: Cases, used: Collection[Any]) -> Iterator[tuple[str, Units]]:
    for name in cases.sheet.names:
        plain = canonical(re.sub(r"(?<=[a-z])(?=I[Dd]$)", "_", name))
        if _ID.fullmatch(plain) and name not in (*used, *cases.groups, *cases.where):
            column = cases.sheet.column(name)
            if column.dtype.is_nested() or not 1 < column.n_unique() < len(column):
                continue
            units = Units.of(column.rank("dense").fill_null(0).to_numpy())
            groups = cases.members().values() if cases.groups else [np.arange(len(column))]
            if any(1 < units.within(rows).size < len(rows) for rows in groups):
                yield name, units


def other_score_type(
    result: Any, judge: Callable[[Scores], Any], cases: Cases, columns: Columns, rule: Rule
) -> str:
    """For a threshold on the default score of a label: words for the headline, if it is APS's."""
    if result.verdict in (None, VALID, BORDERLINE) or rule.higher_is_better:
        return ""
    limits = [nearest_float(extended(ends[0], "threshold")) for ends in rule.deployed]
    if any(1.001 < limit < np.inf for limit in limits):
        raise InputError(
            "1 - p(label) is never above 1, and the threshold is; name its score with "
            "--score-type, such as rank or raps"
        )
    try:
        scores = read_scores(cases.sheet, replace(columns, score_type="aps")).scores
    except InputError:  # Then it cannot be the score that was meant.
        return ""
    found = judge(scores)
    if found.verdict == VALID and not all(limit >= 1 for limit in limits):
        return " It is the APS threshold: if that is the score, pass --score-type aps."

    def occurs(column: Scores) -> bool:
        return all(np.isclose(doubles(column.keys), x, 1e-7, 0).any() for x in limits)

    if result.verdict == CONSERVATIVE and not found.passed:
        own = read_scores(cases.sheet, columns).scores
        if getattr(found, "recipes", ()) or (occurs(scores) and not occurs(own)):
            raise InputError(
                "the threshold fits the APS scores of these rows, where it does not pass, better "
                "than 1 - p(label), where it does; say which is deployed with --score-type"
            )
    return ""
