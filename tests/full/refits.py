"""Full conformal prediction by its definition: refit from scratch, in fractions."""

from fractions import Fraction
from itertools import pairwise


def exact(value):
    return Fraction(str(value))


def solve(matrix, right):
    """Gauss-Jordan elimination; None if the matrix is singular."""
    rows = [[*map(Fraction, row), Fraction(b)] for row, b in zip(matrix, right, strict=True)]
    for j in range(len(rows)):
        pivot = next((i for i in range(j, len(rows)) if rows[i][j]), None)
        if pivot is None:
            return None
        rows[j], rows[pivot] = rows[pivot], rows[j]
        rows[j] = [x / rows[j][j] for x in rows[j]]
        for i, row in enumerate(rows):
            if i != j:
                rows[i] = [x - row[j] * z for x, z in zip(row, rows[j], strict=True)]
    return [row[-1] for row in rows]


def ridge_residuals(X, y, penalty, intercept):
    rows = [[*map(exact, row), *[1] * intercept] for row in X]
    d = len(rows[0])
    normal = [[sum(row[i] * row[j] for row in rows) for j in range(d)] for i in range(d)]
    for j in range(d - intercept):
        normal[j][j] += exact(penalty)
    pairs = list(zip(rows, y, strict=True))
    beta = solve(normal, [sum(row[j] * v for row, v in pairs) for j in range(d)])
    if beta is None:
        return None
    return [v - sum(a * b for a, b in zip(row, beta, strict=True)) for row, v in pairs]


def neighbours(X, k):
    """For each row, the others that fewer than k others beat."""
    rows, result = [list(map(exact, row)) for row in X], []
    for i, row in enumerate(rows):
        far = {
            j: sum((a - b) ** 2 for a, b in zip(row, other, strict=True))
            for j, other in enumerate(rows)
            if j != i
        }
        result.append([j for j in far if sum(x < far[j] for x in far.values()) < k])
    return result


def neighbour_residuals(near, y):
    return [v - Fraction(sum(y[j] for j in js), len(js)) for v, js in zip(y, near, strict=True)]


def p_value(residuals, signed=False):
    *_, own = residuals
    if not signed:
        return Fraction(sum(abs(r) >= abs(own) for r in residuals), len(residuals))
    tails = sum(r >= own for r in residuals), sum(r <= own for r in residuals)
    return min(Fraction(2 * min(tails), len(residuals)), Fraction(1))


def crossings(residuals_at):
    """Every candidate where a row's residual can meet plus or minus the candidate's."""
    at_0, at_1 = residuals_at(Fraction(0)), residuals_at(Fraction(1))
    lines = [(a, b - a) for a, b in zip(at_0, at_1, strict=True)]
    a, b = lines[-1]
    return sorted({(s * a - c) / (d - s * b) for c, d in lines for s in (1, -1) if d != s * b})


def probes(points):
    """Each point, and one on either side of it that is nearer than the next."""
    ends = [points[0] - 1, *points, points[-1] + 1] if points else [Fraction(0), Fraction(1)]
    return sorted({*ends, *((a + b) / 2 for a, b in pairwise(ends))})


def check_function(function, residuals_at, signed, alphas):
    """Compare p-values, steps and sets with refits, at every breakpoint and on both sides."""
    points = crossings(residuals_at)
    sets, steps = [function.above(alpha) for alpha in alphas], function.steps
    assert set(steps.breakpoints) <= set(points)
    assert list(steps.breakpoints) == sorted(set(steps.breakpoints))
    for found in sets:
        ends = {end for piece in found.intervals for end in piece if isinstance(end, Fraction)}
        assert ends <= set(points)
    for y in probes(points):
        expected = p_value(residuals_at(y), signed)
        assert function(y) == expected
        j = sum(point < y for point in steps.breakpoints)
        assert (steps.at if y in steps.breakpoints else steps.between)[j] == expected
        assert [y in found for found in sets] == [expected > alpha for alpha in alphas]
    return sets


def all_levels(n):
    """Levels at every possible p-value and between them."""
    return [Fraction(j, 2 * n + 2) for j in range(1, 2 * n + 2)]
