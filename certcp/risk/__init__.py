"""Risk control: candidates whose loss, precision or recall is certified to meet a target."""

from certcp.risk.audit.arrays import control, learn_then_test, p_value
from certcp.risk.audit.pairs import RiskPair
from certcp.risk.audit.parts import RiskGroups
from certcp.risk.audit.report import RiskControl
from certcp.risk.audit.thresholds import threshold

__all__ = [
    "RiskControl",
    "RiskGroups",
    "RiskPair",
    "control",
    "learn_then_test",
    "p_value",
    "threshold",
]
