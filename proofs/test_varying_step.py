"""A level whose step may change in each round has no long-run bound.

Topic: What fails.

Statement: With alpha = 1/10 and steps from g/4 to 3g/2, as DtACI's experts have, an unprojected
level can stay inside (0, 1) while 2/5 of all rounds are missed.

Assumptions: Nothing limits how the choice of the step is related to the misses.

Proof: Three covers at the step 3g/2 add 9g/20, and two misses at the step g/4 take it off again.
So the cycle can repeat for ever. That is why the default DtACI keeps one level with a fixed step.

Checked: The whole example, exactly, and that the default DtACI breaks the cycle.
"""

from fractions import Fraction
from itertools import accumulate

from certcp.online import DtACI
from certcp.online.dtaci import MULTIPLES

ALPHA, STEP, CYCLE = Fraction(1, 10), Fraction(1, 10), (0, 0, 0, 1, 1)


def test_the_cycle_closes():
    gains = [STEP * (min if miss else max)(MULTIPLES) * (ALPHA - miss) for miss in CYCLE]
    levels = list(accumulate(gains, initial=ALPHA))
    assert levels[-1] == ALPHA
    assert all(0 < level < 1 for level in levels)


def test_the_default_breaks_it():
    run = DtACI(ALPHA, STEP, 10).run([t if CYCLE[t % 5] else -t for t in range(301)])
    assert abs(1 - run.coverage - ALPHA) <= run.bound < Fraction(1, 20)
