"""The sizes at which coverage first, and from then on always, stays in a window."""

import math
from fractions import Fraction

from .fields import KINDS, Fields, PastLimit, Rejected, require
from .known_tails import KnownTails
from .plain import PROVED, percent, provided
from .tails import MAX_TRIALS, PRECISIONS, Tail, compare, side

MAX_SHARPNESS = 10**4  # Of a plan: min(alpha, 1 - alpha) over a side's width.


class Plan:
    """Whether the marginal rank's miscoverage leaves its window with chance at most delta.

    That miscoverage follows Beta(u, v), with u = floor((n + 1) alpha) and v = n + 1 - u. It moves
    up with u and down with v, and both grow with n, so corners bound a whole block of sizes.

    Proofs: beta-law, checker-plan.
    """

    def __init__(self, alpha: Fraction, delta: Fraction, edges: list[Fraction]) -> None:
        self.alpha, self.delta = alpha, delta
        edges = [edge for edge in edges if 0 < edge < 1]
        self.over = [edge for edge in edges if edge > alpha]
        self.under = [1 - edge for edge in edges if edge < alpha]
        self.known = KnownTails(lambda tails: side(tails, delta, PRECISIONS[0]))
        self.smallest = self.horizon = math.ceil(1 / alpha) - 1
        nats = Fraction(7, 10) * math.ceil(2 / delta).bit_length()  # More than ln(2 / delta).
        for edge in edges:  # From the horizon on, Bernstein puts each side under delta / 2.
            width = abs(edge - alpha)
            wide = width * MAX_SHARPNESS >= min(alpha, 1 - alpha)
            require(wide, "a width under min(alpha, 1 - alpha) / 10^4 is past the limit", PastLimit)
            margin = width * 15 / 16
            bernstein = 2 * nats * (edge * (1 - edge) + margin / 3) / margin**2
            self.horizon = max(self.horizon, math.ceil(16 / width), math.ceil(bernstein))
        small = not edges or self.horizon <= 2 * MAX_TRIALS
        require(small, "the plan involves sizes past the limit of 2 * 10^15", PastLimit)

    def tails(self, n: int, m: int) -> list[Tail]:
        """They add up to a bound on the chance of leaving the window at every size from n to m:
        an upper bound if n <= m, and a lower bound if n >= m."""
        a, b = self.alpha.as_integer_ratio()
        u_n, u_m = (n + 1) * a // b, (m + 1) * a // b
        over = [(u_m - 1, u_m + n - u_n, p) for p in self.over]
        return over + [(m - u_m, u_n + m - u_m, p) for p in self.under]

    def expect(self, met: bool, first: int, last: int) -> None:
        """The plan is met, or is not, at every size from first to last."""
        if first <= last and first < self.smallest:
            require(not met, f"no finite rank exists at n = {first}")
        if first <= last and last >= self.horizon:
            require(met, f"the plan is met at n = {last}")
        n, last, stride = max(first, self.smallest), min(last, self.horizon - 1), 1
        while n <= last:
            m = min(n + stride - 1, last)
            corner, wanted = (self.tails(n, m), -1) if met else (self.tails(m, n), 1)
            sign = self.known.side(corner)
            if n == m:
                found = (sign or compare(corner, self.delta)) <= 0
                require(found == met, f"the plan is {'met' if found else 'not met'} at n = {n}")
            elif sign != wanted:
                stride = (m + 1 - n) * 2 // 3
                continue
            n, stride = m + 1, stride + stride // 16 + 1


def plan_size(claim: Fields) -> list[str]:
    alpha, delta = claim.level("alpha"), claim.level("delta")
    edges = [alpha + claim.probability("below")]
    if "above" in claim.left:
        edges.append(alpha - claim.probability("above"))
    require(alpha not in edges, "below and above must be more than 0", Rejected)
    first, stable, plan = claim.whole("first"), claim.whole("stable"), Plan(alpha, delta, edges)
    terms = claim.terms(iid=True)
    plan.expect(True, first, first)
    plan.expect(False, stable - 1, stable - 1)
    plan.expect(True, stable, max(stable, plan.horizon))
    plan.expect(False, 0, first - 1)
    levels = claim.words("alpha", "delta", "below", "above")
    top = " and at most 1 - alpha + above" if edges[1:] else ""
    band = f"at least {percent(max(1 - edges[0], Fraction(0)))}"
    if edges[1:]:
        band += (
            f" and, if no scores tie, at most {percent(1 - max(edges[1], Fraction(0)), up=True)}"
        )
    return [
        f"{PROVED}with {stable:,} calibration cases or more, a threshold set for "
        f"{percent(1 - alpha)} covers {band} of new cases, with {percent(1 - delta)} confidence"
        f"{provided(iid=True)}.",
        f"The plan is first met at n = {first}, and n = {stable} is the least size from which it "
        f"always is: the marginal rank is finite and covers at least 1 - alpha - below{top} for "
        f"all but a share delta of calibration sets ({levels}), if scores have no ties.",
        f"{terms} Ties can only raise the coverage.",
    ]


KINDS["plan_size"] = plan_size
