"""How far float arithmetic, or printing, may have moved the numbers of a logged column.

These only grade a departure. Whether there is one is decided exactly.
"""

from fractions import Fraction

import numpy as np

from certcp.audit.rounding import score_rounding
from certcp.exact.scores import Scores


def printing(column: Scores) -> float:
    """Half a unit in the last place that the column prints for its largest finite number."""
    sizes = np.abs(column.floats()[0])
    return float(score_rounding(column, Fraction(sizes[np.isfinite(sizes)].max(initial=0))))
