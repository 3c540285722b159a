"""What the judged values show by themselves: copies, heaps, lost tails and coarse exports."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from certcp.cases.samples import Feature, Sample, Some, some_rows
from certcp.cases.statistics import LIKELY, deviate_of_ratio, grid_step
from certcp.inputs.columns import Positions, Reals
from certcp.reports.premises import INDEPENDENCE, RULE, SAMPLE, VALUES, Doubt, Remedy
from certcp.scores.columns import Scores
from certcp.scores.formulas import RESIDUAL_NAME


def doubts_about_copies(
    sample: Sample, some: Some, groups: Positions | None = None
) -> Iterator[Doubt]:
    """Rows that repeat where chance would hardly make two alike.

    One case may have a row in each group, so only the largest group is looked at.
    """
    rows = np.ones(len(sample.scores), bool) if sample.counted is None else sample.counted
    if groups is not None:
        rows = rows & (groups == np.bincount(groups).argmax())
    for what, values in (("outcome", sample.column("y")), ("score", sample.scores)):
        if values is None:
            continue
        picked = values if rows.all() else values[rows]
        distinct, counts = np.unique(_without_noise(_by_value(picked)), return_counts=True)
        if _are_copies(distinct, counts, what == "outcome", counts.sum() / max(len(picked), 1)):
            differ = _differ_in_score(sample, values)
            if differ and np.gcd.reduce(counts) == 1 and not _are_too_even(counts):
                continue

            def once(values: Reals = values) -> object:
                firsts = np.flatnonzero(rows)[np.unique(values[rows], return_index=True)[1]]
                return some(np.union1d(firsts, np.flatnonzero(~rows)))

            # Of several models' rows for one outcome, any may be the one that counts.
            yield _copied(counts, what, None if differ else once)
            return


def doubts_about_whole_rows(
    sample: Sample, features: Sequence[Feature], some: Some
) -> Iterator[Doubt]:
    """Rows that are equal in every column, though the columns could combine in far more ways.

    Cases that are equal by their nature are so in very uneven numbers, and copies are not.
    """
    n = len(sample.scores)
    columns = [x for x in features if len(x.rows) == n and not x.is_row_number]
    if sample.counted is not None or not columns or 2 * max(x.size for x in columns) > n:
        return
    if 2 * len(np.unique(sample.scores)) > n:
        return
    table = np.column_stack([sample.scores, *(x.codes for x in columns)])
    _, firsts, counts = np.unique(table, axis=0, return_index=True, return_counts=True)
    if len(counts) < 12 or not 2 <= counts.mean() > counts.var() / 2:
        return
    shuffled = np.random.RandomState(0).permutation
    inputs = [shuffled(x.codes) for x in columns if not (x.holds_chances or x.is_judged)]
    if len(inputs) >= 4 and len(np.unique(np.column_stack(inputs), axis=0)) > 0.8 * n:
        yield _copied(counts, "values", lambda: some(np.sort(firsts)))


def _copied(counts: np.ndarray, what: str, once: Callable[[], object] | None) -> Doubt:
    return Doubt(
        INDEPENDENCE,
        f"{1 - len(counts) / counts.sum():.0%} of the rows have exactly the same {what} as an "
        "earlier row, so some cases seem to be in the file more than once.",
        [
            Remedy("cases are repeated", advice="keep one row of each, from the deployed model"),
            Remedy("each row is a different case", {"independent": True}),
        ],
        once,
    )


def doubts_about_heaps(sample: Sample, some: Some) -> Iterator[Doubt]:
    """One value that is far more common than any other, where the rest hardly repeat."""
    rows = np.arange(len(sample.scores)) if sample.valued is None else np.flatnonzero(sample.valued)
    rows = rows[some_rows(len(rows))]
    for role, word in (("y", "outcome"), ("score", "score"), ("scale", "scale")):
        if (values := sample.column(role)) is None or (heap := _heap(values[rows])) is None:
            continue
        what = f"have the {word} {np.format_float_positional(heap, trim='-')}"
        if _is_odd(role, heap, values[rows]):
            yield _heaped(values == heap, what, "that number stands for a missing value", some)
            return
        is_accepted = sample.missed is not None and not sample.missed[values == heap].any()
        if (
            role == "score"
            and is_accepted
            and heap == values.max() != 1
            and heap == sample.scores.max()
        ):
            yield _cut(values == heap, f"{what}, the largest of all", some)
            return
    y, pred, lower, upper = map(sample.column, ("y", "pred", "lower", "upper"))
    if pred is None and lower is not None and upper is not None:
        with np.errstate(invalid="ignore"):
            pred = lower / 2 + upper / 2
    if y is None:
        return
    if pred is not None and (reach := _filled_within(y[rows], pred[rows])):
        what = "have an outcome that equals its prediction"
        cause = "those outcomes were filled in, or the model was fitted on them"
        yield _heaped(abs(y - pred) <= reach, what, cause, some)
        return
    for name, end in (("lower", lower), ("upper", upper)):
        if end is not None and (reach := _filled_within(y[rows], end[rows])):
            yield _cut(abs(y - end) <= reach, f"have an outcome that equals its {name} end", some)


def doubts_about_rounding(sample: Sample) -> Iterator[Doubt]:
    """A threshold that lies inside the last digit of a tie does not say which side that is on."""
    limit, scores = sample.threshold, sample.scores
    if limit is None or sample.missed is None or not np.isfinite(limit):
        return
    some = scores[some_rows(len(scores))]
    some, step = some[np.abs(some) < 1e9], grid_step(some)
    # Rounding leaves every last digit, where the votes of 25 trees leave only multiples of 4.
    if not step or np.gcd.reduce((some / step).round().astype(np.int64)) > 1:
        return
    tie = round(limit / step) * step
    if not 1e-4 * step + 1e-3 * abs(tie) < limit - tie < 0.499 * step:
        return
    tied = float(np.mean(np.abs(scores - tie) < step / 2))
    if sample.missed.mean() + tied > 1.1 * sample.rate + 1 / len(scores) and tied > sample.rate / 5:
        yield Doubt(
            VALUES,
            f"The scores are saved in steps of {step:g}, which is too coarse to tell on which side "
            f"of the threshold {tied:.0%} of them lie.",
            [
                Remedy("the scores were rounded", advice="export them with all their digits"),
                Remedy("production uses these same rounded values", {"literal": True}),
            ],
        )


def doubts_about_trimming(sample: Sample, column: str) -> Iterator[Doubt]:
    """Errors thin out towards the largest, unless the largest were left out.

    To ignore `column` settles it.
    """
    for place, (what, errors) in enumerate(_kinds_of_error(sample)):
        # Each further kind is another chance of a needless doubt.
        if _stop_abruptly(errors, 3.5 if place else 2.5):
            yield Doubt(
                SAMPLE,
                f"The {what} stop abruptly, with many rows just under the largest and none beyond, "
                "as if the rows with larger ones had been left out.",
                [
                    Remedy("such rows were removed as outliers", advice="put them back"),
                    Remedy("no row was left out for its error", {"ignore": [column]}),
                ],
            )
            return


def _kinds_of_error(sample: Sample) -> Iterator[tuple[str, Reals]]:
    """Those by which outliers are commonly told."""
    rows = some_rows(len(sample.scores))
    yield "scores" if "score" in sample.values else "errors", sample.scores[rows]
    y, pred = sample.column("y"), sample.column("pred")
    if y is None or pred is None:
        return
    y, pred = y[rows], pred[rows]
    with np.errstate(all="ignore"):
        errors = y - pred
        shares = [abs(errors) / x for x in (y, pred) if x.min() > 0]
    for side, own, end in (("above", errors, y.max()), ("below", -errors, y.min())):
        if np.mean(y == end) < 0.01:  # Outcomes that pile up at an end bound their errors.
            yield f"errors {side} the prediction", own[own > 0]
    yield from (("percentage errors", x) for x in shares)


@np.errstate(all="ignore")
def _stop_abruptly(errors: Reals, deviate: float) -> bool:
    """Each gap between neighbours, times the number of errors above it, is about as large in the
    tail as lower down: for normal errors half as large.
    """
    top, n = np.sort(errors)[::-1], len(errors)
    last = min(max(n * 3 // 100, 8), 40)
    if n < 150 or not np.isfinite(top[0] - top[-1]) or len(np.unique(top[:last])) < 0.8 * last:
        return False
    gaps = np.arange(1, n) * -np.diff(top)
    body = np.sort(gaps[n // 10 : n // 2])[:-1]  # One gap may part two kinds of rows.
    seen = deviate_of_ratio(gaps[:last].mean() / body.mean() / 0.45, 2 * last, 2 * len(body))
    # Errors that are spread evenly, or that taper to their end, are bounded by their nature.
    is_even = (top.mean() - top[-1]) / (top[0] - top[-1]) > 0.5 - 0.9 / n**0.5
    tapers = top[0] - top[last] > 0.42 * (top[0] - top[4 * last])
    return bool(seen < -deviate and not is_even and not tapers)


def may_be_signed(scores: Scores, name: object, is_loose: bool) -> bool:
    """Whether they are named as residuals, or about half are negative, as residuals are.

    What is called a score is taken for one, unless the threshold was not made from it.
    """
    negative = scores.keys[scores.keys < 0]
    if name is not None and RESIDUAL_NAME.search(str(name)):
        return len(negative) > 0
    share = len(negative) / max(int(np.count_nonzero(scores.keys)), 1)
    is_score = name is None or "score" in str(name).lower() or str(name).isdigit()
    is_centred = 0.35 < share < 0.65 and len(np.unique(negative[:1000])) >= 5
    # A margin between two probabilities comes right up to -1, where residuals would thin out.
    is_margin = is_centred and negative.min() >= -1 and np.mean(negative < -0.8) > 0.1
    return is_centred and not is_margin and (is_loose or not is_score)


def signs_doubt(what: str, as_sizes: Any) -> Doubt:
    """`as_sizes` is the other reading, of the scores without their signs."""
    sizes = Remedy(
        "the interval is the prediction plus or minus the threshold",
        advice="pass their absolute values",
    )
    return Doubt(
        RULE,
        f"Many values of {what} are negative, as if they were errors that still have their signs.",
        [
            sizes if callable(as_sizes) else Remedy(sizes.condition, as_sizes),
            Remedy("every negative value counts as covered", {"signed": True}),
        ],
        as_sizes,
    )


def _by_value(values: Reals) -> Reals:
    """Of very many, about 30,000, chosen by value so that equal ones stay together."""
    if len(values) <= 60_000:
        return values
    mixer, limit = np.uint64(0x9E3779B97F4A7C15), np.uint64(2**64 * 30_000 // len(values))
    parts = np.array_split(np.ascontiguousarray(values), len(values) // 60_000)  # To stay in cache.
    return np.concatenate([x[x.view(np.uint64) * mixer < limit] for x in parts])


@np.errstate(all="ignore")
def _without_noise(values: Reals) -> Reals:
    """To twelve digits, so that one third is one value however it was worked out."""
    fractions, exponents = np.frexp(values)
    return np.asarray(np.ldexp(fractions.round(12), exponents))


def _are_too_even(counts: np.ndarray) -> bool:
    """Outcomes such as wages pile up at round values, but never more evenly than by chance."""
    ratio = float(counts.var() / (counts.mean() - 1))
    return ratio < 0.7 and deviate_of_ratio(ratio, len(counts) - 1, 10**6) < -LIKELY


def _are_copies(distinct: Reals, counts: np.ndarray, is_outcome: bool, share: float) -> bool:
    """These are the values of that `share` of the rows."""
    if len(counts) >= 12 and np.gcd.reduce(counts) > 1:
        return True
    if np.count_nonzero(counts > 1) < 8 or counts.mean() < 1.25:
        return False
    if counts.mean() < 2 and not (is_outcome or _are_too_even(counts)):
        return False
    # On a grid, about as many pairs of rows lie one step apart as are equal.
    with np.errstate(invalid="ignore"):
        gaps = np.diff(distinct)
    least, low, middle = np.quantile(gaps[np.isfinite(gaps)], [0.02, 0.35, 0.65])
    # A forest's votes lie on a grid but for a few, where a leaf is split.
    step, pairs = middle if middle < 1.001 * low else least, counts[1:] * counts[:-1]
    in_last_digit = pairs[gaps < 1.5 * grid_step(distinct)].sum() / share
    neighbours = max(pairs[gaps < 1.5 * step].sum(), in_last_digit)
    is_spread = counts.var() < (4 if is_outcome else 1) * counts.mean()
    return bool(is_spread and (counts * (counts - 1)).sum() > 6 * neighbours)


def _differ_in_score(sample: Sample, values: Reals) -> bool:
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    return bool((sample.scores != sample.scores[first][codes]).mean() > 0.1)


def _heap(values: Reals) -> float | None:
    distinct, counts = np.unique(values[some_rows(len(values))], return_counts=True)
    is_lone_negative = len(counts) > 3 and distinct[0] < 0 <= distinct[1]
    if is_lone_negative and counts[0] >= max(3, 0.02 * counts.sum()) and grid_step(distinct) < 1:
        return float(distinct[0])
    if len(counts) < 12:
        return None
    second, top = np.sort(counts)[-2:]
    is_heap = (
        top >= max(8, 6 * second, 0.02 * counts.sum()) and 4 * len(counts) > counts.sum() - top
    )
    return float(distinct[counts.argmax()]) if is_heap else None


def _filled_within(y: Reals, pred: Reals) -> float | None:
    """How near its prediction an outcome lies if it was filled in; None unless many were.

    They are equal at values that no other outcome has, or at many that hardly another prediction
    has; or they are equal once rounded, far more often than a few last digits apart.
    """
    errors, least = np.abs(y - pred), max(8, 0.02 * len(y))
    noise = 1e-12 * float(np.abs(y).max(initial=0)) + 1e-300
    equal = y[errors <= noise]
    if np.isin(equal, y[errors > noise], invert=True).sum() >= least:
        return noise
    is_varied = len(equal) >= 2 * least and len(np.unique(equal)) >= 12
    if is_varied and np.isin(pred[errors > noise], equal).sum() < len(equal) / 2:
        return noise
    finest = max(grid_step(y), grid_step(pred))
    for step in (finest, *(x for x in (0.01, 0.1, 1.0) if x > finest)):
        reach = 0.51 * step
        close, near = (int(np.count_nonzero(errors <= x)) for x in (reach, 11 * reach))
        if close < max(least, near - close):
            continue
        filled = y[errors <= reach]
        is_fine = np.count_nonzero(errors > 40 * reach) > 2 * (near - close)
        is_rounded = (
            step == finest or np.mean(abs(filled / step - (filled / step).round()) < 1e-6) > 0.5
        )
        if is_fine and is_rounded and len(np.unique(filled)) > min(close / 4, 100):
            return reach
    return None


def _is_odd(role: str, heap: float, values: Reals) -> bool:
    """Outcomes pile up at 0 and at the ends of their scale, and so do probabilities."""
    others = values[values != heap]
    if not np.isfinite(heap):
        return False
    if heap < 0 <= others.min():
        return True
    if role == "scale":
        return bool(heap > 20 * np.median(others))
    if role == "y":
        return bool(heap != 0 and others.min() < heap < others.max())
    near, usual = np.quantile(np.abs(others - heap).clip(max=1e300), [0.05, 0.5])
    is_an_end = heap == 0 or (heap == 1 and others.min() >= -1e-6 and others.max() <= 1 + 1e-6)
    return not (is_an_end and near < usual / 30) and bool(heap < others.max())


def _heaped(heap: np.ndarray, what: str, cause: str, some: Some) -> Doubt:
    return Doubt(
        VALUES,
        f"{heap.mean():.0%} of the rows {what}, far more than the other rows would suggest.",
        [
            Remedy(cause, advice="leave those rows out"),
            Remedy("those values are real, and will be as common in new cases", {"literal": True}),
        ],
        lambda: some(np.flatnonzero(~heap)),
        of_failures=False,
    )


def _cut(heap: np.ndarray, what: str, some: Some) -> Doubt:
    """To leave these rows out would hide the misses as well."""
    doubt = _heaped(heap, what, "", some)
    capped = Remedy("values beyond it were cut down to it", advice="export the real ones")
    return replace(doubt, remedies=[capped, *doubt.remedies[1:]], other=None)
