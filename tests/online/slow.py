"""The rules written plainly, in fractions wherever they are exact, as a second route."""

import math
from fractions import Fraction

import numpy as np


def quantile(scores, weights, share):
    if not 0 < share <= 1:
        return math.inf if share > 1 else -math.inf
    pairs = sorted(zip(scores, map(Fraction, weights), strict=True))
    goal, reached = share * sum(weight for _, weight in pairs), 0
    return next(score for score, weight in pairs if (reached := reached + weight) >= goal)


def kernel(rows, x, bandwidth):
    mean, deviation = rows.mean(axis=0), rows.std(axis=0)
    deviation[deviation < 1e-12] = 1
    distances = np.linalg.norm((rows - mean) / deviation - (x - mean) / deviation, axis=1)
    weights = np.exp(-distances / bandwidth)
    return weights if weights.sum() >= 1e-12 else np.ones(len(rows))


def clip(level):
    return min(max(level, Fraction(0)), Fraction(1))


def limit(past, weights, level, projected):
    if projected and not 0 < level < 1:
        return max(past) if level <= 0 else min(past)
    return quantile(past, weights, 1 - level)


def rounds(scores, X, window, bandwidths):
    """(score, past scores, their weights under each bandwidth)."""
    for t in range(1, len(scores)):
        part = slice(max(t - window, 0), t)
        past = list(scores[part])
        weights = [kernel(X[part], X[t], h) for h in bandwidths] or [[1] * len(past)]
        yield scores[t], past, weights


def olcp(scores, X, alpha, step, window, bandwidth, projected):
    """(level, threshold, miss) in each round; ACI if there is no bandwidth."""
    level = alpha
    for score, past, (weights,) in rounds(scores, X, window, [bandwidth] if bandwidth else []):
        threshold = limit(past, weights, level, projected)
        yield level, threshold, score > threshold
        level += step * (alpha - int(score > threshold))
        level = clip(level) if projected else level


def dtaci(scores, alpha, step, window):
    """The experts' levels, probabilities and misses in each round."""
    levels, chances = [alpha] * 6, np.full(6, 1 / 6)
    rate = 3 * math.sqrt((math.log(3000) + 2) / 500) / float(alpha * (1 - alpha))
    for score, past, _ in rounds(scores, None, window, []):
        beta = Fraction(sum(int(x >= score) for x in past), len(past))
        misses = [beta <= a for a in levels]
        yield levels, chances, misses
        losses = np.array([float(alpha * (beta - a) + max(a - beta, 0)) for a in levels])
        chances = chances * np.exp(-rate * losses)
        chances = 0.999 * chances / chances.sum() + 0.001 / 6
        levels = [clip(levels[k] + step * (k + 1) / 4 * (alpha - misses[k])) for k in range(6)]


def hedge(scores, X, alpha, step, window, bandwidth, clamped):
    """The experts' probabilities, thresholds and weights in each round."""
    levels, p, G, Z, rho = [alpha] * 5, np.full(5, 0.2), np.zeros(5), 0, 0
    kappa, rate = 1 / (2 * math.sqrt(2 * (4 + math.log(5)))), float(step)
    bandwidths = [bandwidth * x for x in (0.5, 0.75, 1, 1.25, 1.5)]
    for t, (score, past, weights) in enumerate(rounds(scores, X, window, bandwidths)):
        q = np.array([limit(past, w, a, True) for w, a in zip(weights, levels, strict=True)])
        yield p, q, weights
        e, c = score > q, (2 * q - 2 * q.min()) / max(2 * np.ptp(q), 1e-8)
        g = p @ e - float(alpha)
        Z += kappa * max(g, 0)
        xi = kappa * (c + rate * math.exp(rate * Z) * (g > 0) * (e - float(alpha)))
        gibbs = np.exp((G.min() - G) / rho) if rho else None
        mix = rho * math.log(gibbs @ np.exp(-xi / rho) / gibbs.sum()) if rho else -(G + xi).min()
        delta = p @ xi + mix + (0 if rho else G.min())
        G, rho = G + xi, rho + max(delta, 0) * (np.ptp(xi) > 0) / math.log(5)
        if clamped:
            anchor = math.sqrt(1 / (2 * rate) ** 2 / math.log(5))
            rho = np.clip(rho, anchor / 1.1, anchor / 0.9)
        p = np.exp((G.min() - G) / rho) if rho and (t or not clamped) else np.ones(5)
        p = p / p.sum()
        levels = [clip(a + step * (alpha - int(x))) for a, x in zip(levels, e, strict=True)]


def stream(size, width=1, seed=0):
    """Scores whose spread follows the first covariate, and swells halfway."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((size, width))
    swell = np.where(np.arange(size) < size // 2, 1, 4)
    return np.abs(rng.standard_normal(size)) * np.exp(X[:, 0] / 2) * swell, X
