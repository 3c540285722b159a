"""Dynamically tuned ACI: six levels with different steps, mixed by their recent losses."""

import math
from bisect import bisect_left
from fractions import Fraction

from certcp.exact.numbers import Number
from certcp.online.core import STEP, WINDOW, Method
from certcp.online.levels import WHOLE, Experts
from certcp.online.windows import View, threshold_at

MULTIPLES = [Fraction(k, 4) for k in range(1, 7)]
INTERVAL = 500
"""The number of rounds over which the mixture is tuned to track its best expert."""
_TWIN = MULTIPLES.index(Fraction(1))
_MIXING = 1 / (2 * INTERVAL)


class DtACI(Method):
    """Gibbs and Candès's mixture of ACI levels, with the constants of Lai and Raskutti's code.

    If projected, the threshold is at the experts' mean level. By default the method keeps a level
    of its own, with the fixed step, and shifts it by as much as the mean differs from the expert
    with that step. Its own level alone decides when the threshold is infinite, so ACI's bound
    holds; a level that took each round's step from the experts would have no such bound.

    Proofs: aci-bound, varying-step, mixture-identity.
    """

    name = "DtACI"
    _fineness = 4
    _experts: Experts

    def __init__(
        self,
        alpha: Number,
        step: Number = STEP,
        window: Number = WINDOW,
        bandwidth: None = None,
        projected: bool = False,
        *,
        first_level: Number | None = None,
    ) -> None:
        super().__init__(alpha, step, window, bandwidth, projected, first_level=first_level)
        self._hire(MULTIPLES)
        spread = max(float(self.alpha * (1 - self.alpha)), 1e-300)
        self._rate = 3 * math.sqrt((math.log(len(MULTIPLES) * INTERVAL) + 2) / INTERVAL) / spread
        self._target = float(self.alpha)

    def _top(self) -> int:
        return self._experts.mean() if self.projected else self._level.top * WHOLE

    def _unit(self) -> int:
        return self._level.unit * WHOLE

    def _choose(self, view: View) -> float:
        own, top = self._level, self._experts.mean()
        if not own.projected:
            if not 0 <= own.top < own.unit:
                return super()._choose(view)
            top += (own.top - self._experts.levels[_TWIN].top) * WHOLE
        return threshold_at(view, top, self._unit(), True)

    def _play(self, view: View, key: float) -> tuple[float, bool]:
        outcome = super()._play(view, key)
        experts, size = self._experts, len(view.keys)
        # Over size * unit, each gap is a level less beta, the share of the window at or above key.
        beta, scale = (size - bisect_left(view.keys, key)) * experts.unit, size * experts.unit
        gaps = [level.top * size - beta for level in experts.levels]
        losses = [gap / scale * ((gap > 0) - self._target) for gap in gaps]
        least = min(losses)
        weights = [
            share * math.exp(self._rate * (least - loss))
            for share, loss in zip(experts.shares, losses, strict=True)
        ]
        kept, floor = (1 - _MIXING) / math.fsum(weights), _MIXING / len(weights)
        experts.update([gap >= 0 for gap in gaps], [kept * x + floor for x in weights])
        return outcome
