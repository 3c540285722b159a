"""Full conformal prediction: exact p-values, and whole sets with rational ends."""

from certcp.exact.sets import Interval, RealSet
from certcp.full.jackknife import LeaveOutIntervals, cv_plus, jackknife_plus
from certcp.full.neighbours import NeighboursClassifier, NeighboursRegressor
from certcp.full.p_functions import PFunction, Steps
from certcp.full.refit import Refit
from certcp.full.ridge import Ridge, mean_p_function, mean_set
from certcp.full.symmetry import Symmetry, check_symmetry

__all__ = [
    "Interval",
    "LeaveOutIntervals",
    "NeighboursClassifier",
    "NeighboursRegressor",
    "PFunction",
    "RealSet",
    "Refit",
    "Ridge",
    "Steps",
    "Symmetry",
    "check_symmetry",
    "cv_plus",
    "jackknife_plus",
    "mean_p_function",
    "mean_set",
]
