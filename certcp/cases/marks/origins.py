"""What a column of scores or flags was made from, as far as the columns beside it show.

The rule that production applies is to those columns, so a score that is not quite their error, or
not the probability of the true label, may have a threshold that is right for nothing deployed.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from certcp.cases.samples import FEW, Feature, Sample
from certcp.cases.statistics import grid_step, rank_correlation
from certcp.errors import brief
from certcp.inputs.columns import Mask, Reals
from certcp.reports.premises import RULE, VALUES, Doubt, Remedy

_MOST_COMPARED, _ROWS = 80, 120


@np.errstate(all="ignore")
def outcome_and_prediction(sample: Sample, features: Sequence[Feature]) -> list[Feature]:
    """Two columns whose distance is the score, or else only rises with it; or none."""
    numeric = [x for x in features if x.numbers is not None and x.size > 1]
    numeric = [x for x in numeric if x.rows is numeric[-1].rows][-_MOST_COMPARED:]
    if len(numeric) < 2 or "score" not in sample.values:
        return []
    sizes = np.abs(sample.scores[numeric[0].rows])
    order = np.argsort(sizes)[np.linspace(0, len(sizes) - 1, min(len(sizes), _ROWS)).astype(int)]
    sizes, table = sizes[order], np.array([x.values[order] for x in numeric])
    first, second = np.triu_indices(len(numeric), 1)
    errors = np.abs(table[first] - table[second])
    fits = (np.abs(errors - sizes) <= 0.02 * sizes.mean()).all(1) & sizes.any()
    # Rows a few places apart are compared, so that rounding does not disturb their order.
    rises = sizes[4:] > sizes[:-4]
    if not fits.any() and len(sizes) >= 30 and rises.sum() >= 4:
        fits = (errors[:, 4:] > errors[:, :-4])[:, rises].all(1)
        fits &= errors[:, -1] > 5 * errors[:, 0]
        follows = np.array([abs(rank_correlation(np.abs(x), sizes)) > 0.9 for x in table])
        fits &= ~follows[first] & ~follows[second]
        fits &= _keeps_levels_apart(errors, sizes)
    if not fits.any():
        return []
    pair = numeric[first[fits.argmax()]], numeric[second[fits.argmax()]]
    return sorted(pair, key=lambda x: x.size)


def are_real(sample: Sample, pair: Sequence[Feature]) -> bool:
    """Whether the scores are these columns' distance, and are 0 only at a few values, such as no
    rain. Outcomes that were filled in equal their predictions at many.
    """
    if not pair:
        return False
    (y, pred), scores = (x.values for x in pair), sample.scores[pair[0].rows]
    return np.allclose(np.abs(y - pred), scores) and 0 < len(np.unique(y[scores == 0])) <= FEW


def doubts_about_errors(sample: Sample, pair: Sequence[Feature], score: str) -> Iterator[Doubt]:
    """The score may be the error squared, rescaled or rounded down."""
    if not pair or sample.threshold is None or sample.missed is None or sample.scores.min() < 0:
        return
    y, pred = pair
    within = np.mean(np.abs(y.values - pred.values) <= sample.threshold * (1 + 1e-6))
    if 1 - within > 1.2 * max(sample.missed[y.rows].mean(), float(sample.rate)) + 1 / len(y.rows):
        columns = {"y": y.name, "pred": pred.name}
        yield Doubt(
            RULE,
            f"The column {brief(score)} rises with the distance between {brief(y.name)} and "
            f"{brief(pred.name)}, but is not that distance, which is within the threshold in only "
            f"{within:.0%} of the rows.",
            [
                Remedy(
                    "production issues the prediction plus or minus the threshold",
                    columns,
                    "replace --score by",
                ),
                Remedy("production applies the threshold to this very score", {"literal": [score]}),
            ],
            columns | {"score": None},
            of_failures=False,
        )


def doubts_about_chances(
    sample: Sample, features: Sequence[Feature], score: str
) -> Iterator[Doubt]:
    """A score that is made of one class's probability in each row must be of the true label's."""
    chances = [x for x in features if x.holds_chances]
    chances = [x for x in chances if x.rows is chances[0].rows]
    if not chances or (given := sample.column("score")) is None:
        return
    rows, is_upper = chances[0].rows, bool(sample.scores.max() > 0)
    scores, table = given[rows[:2000]], np.array([x.values[:2000] for x in chances])
    accepted, rejected = (1 - scores, scores) if is_upper else (scores, 1 - scores)
    as_it_is = Remedy("the score and the rule are as meant", {"literal": [score]})
    if _is_the_answers(accepted, table, [x for x in features if x.rows is rows]):
        yield Doubt(
            RULE,
            f"In every row, {brief(score)} comes from the likeliest class, as if it had been "
            "worked out from the model's answer and not from the true label.",
            [
                Remedy("it was", advice="score each row by its true label, and recalibrate"),
                as_it_is,
            ],
        )
    elif (classes := _classes_of(rejected, table)) is not None:
        if np.mean(rejected >= classes.max(0) - _reach(rejected, table)) < 1.3 / len(classes):
            return
        turn = Remedy("production keeps the likely labels", {"higher_is_better": True})
        if not is_upper:
            turn = Remedy(turn.condition, advice="leave out --higher-is-better")
        yield Doubt(
            RULE,
            f"The threshold on {brief(score)} accepts the labels that the model finds unlikely, "
            "and rejects the likely ones.",
            [turn, as_it_is],
        )


def doubts_about_flags(sample: Sample, features: Sequence[Feature], flag: str) -> Iterator[Doubt]:
    """A log's flag may have been worked out from a blank, or from only one end of an interval."""
    if (missed := sample.missed) is None:
        return
    rate, as_it_is = float(sample.rate), Remedy("the flags are right", {"literal": [flag]})
    for x in features:
        is_blank = x.codes == 0 if x.numbers is None else np.isnan(x.values)
        if (x.numbers is None and x.label(0)) or is_blank.all() or missed[x.rows[is_blank]].any():
            continue
        if rate < missed[x.rows[~is_blank]].mean() < 0.5 and is_blank.sum() * rate > 14:
            yield Doubt(
                VALUES,
                f"Every row in which {brief(x.name)} is blank counts as covered, as if the flag "
                "had been worked out before the outcome was known.",
                [Remedy("it was", advice="leave the flag blank in those rows"), as_it_is],
            )
            return
    numeric = [x for x in features if x.numbers is not None and x.size > FEW]
    numeric = [x for x in numeric if x.rows is numeric[-1].rows][-_MOST_COMPARED:]
    if len(numeric) < 3 or (own := missed[numeric[0].rows[:2000]]).sum() < 10:
        return
    table = np.array([x.numbers[x.codes[:2000]] for x in numeric if x.numbers is not None])
    for sign, roles in ((1, ("y", "lower", "upper")), (-1, ("y", "upper", "lower"))):
        if ends := _interval_with_one_end_tested(sign * table, own, rate):
            y, other, tested = names = [numeric[place].name for place in ends]
            columns = dict(zip(roles, names, strict=True))
            yield Doubt(
                RULE,
                f"The flags in {brief(flag)} compare {brief(y)} only with {brief(tested)}, though "
                f"{brief(other)} seems to be the other end of an interval.",
                [Remedy("both ends count", columns, "replace the flag's option by"), as_it_is],
                columns | {"covered": None, "misses": None},
            )
            return


def _interval_with_one_end_tested(table: Reals, missed: Mask, rate: float) -> list[int]:
    """Rows of the table: outcomes, a lower end that some lie under, and the upper end that alone
    gives these misses. Empty if there are none such.
    """
    some = table[:, missed][:, :20]
    for y, upper in np.argwhere((some[:, None] > some).all(2)).tolist():
        if not np.array_equal(table[y] > table[upper], missed):
            continue
        for lower, ends in enumerate(table):
            is_an_end = rate / 4 < np.mean(table[y] < ends) < min(2.5 * rate, 0.3)
            if (
                is_an_end
                and (ends <= table[upper]).all()
                and rank_correlation(ends, table[upper]) > 0.5
            ):
                return [y, lower, upper]
    return []


def _is_the_answers(own: Reals, table: Reals, features: Sequence[Feature]) -> bool:
    """Whether these are the largest probabilities, though the model must sometimes be wrong.

    The file may have every class's; or only these, with a column of labels and one of answers.
    A wrong answer leaves the true label no more than even odds.
    """
    reach = _reach(own, table)
    if (classes := _classes_of(own, table)) is not None:
        return bool((own >= classes.max(0) - reach).all() and (1 - own).sum() > 10)
    if not (np.abs(table - own) <= reach).all(1).any():
        return False
    named = [x for x in features[:_MOST_COMPARED] if 1 < x.size <= len(own) / 5]
    cells = [np.array(list(map(x.label, range(x.size))))[x.codes[: len(own)]] for x in named]
    for (x, first), (y, second) in combinations(zip(named, cells, strict=True), 2):
        if own.min() < 1 / max(x.size, y.size) - reach:
            continue
        wrong = first != second
        is_as_sure = abs(wrong.mean() - (1 - own).mean()) < 0.25 and (own[wrong] > 0.5).sum() >= 5
        if is_as_sure and rank_correlation(own, wrong) < -3 / len(own) ** 0.5:
            return True
    return False


def _keeps_levels_apart(errors: Reals, sizes: Reals) -> np.ndarray:
    """For each row of errors: whether those of the lower scores all lie under the top tenth's."""
    low = sizes < sizes[len(sizes) * 8 // 10]
    return np.asarray(errors[:, low].max(1, initial=0) < errors[:, -len(sizes) // 10 :].min(1))


def _reach(own: Reals, table: Reals) -> float:
    return 1e-6 + max(grid_step(own), grid_step(table[0])) / 2


def _classes_of(own: Reals, table: Reals) -> Reals | None:
    """The rows of the table that take turns at holding these probabilities, if they hold all."""
    equal = np.abs(table - own) <= _reach(own, table)
    is_class = equal.any(1) & ~equal.all(1)
    if is_class.sum() < 2 or not equal[is_class].any(0).all():
        return None
    return table[is_class]
