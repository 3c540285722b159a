"""Two threshold functions to try `certcp check` on."""

import math
from fractions import Fraction

import numpy as np


def quantile(scores, alpha):
    return np.quantile(scores, 1 - alpha)


def order_statistic(scores, alpha):
    k = math.ceil((len(scores) + 1) * (1 - Fraction(str(alpha))))
    return np.sort(scores)[k - 1] if k <= len(scores) else np.inf
