"""The weighted conformal threshold."""

from certcp.testing.model import Check
from certcp.testing.scores import CalibrationOptions
from certcp.testing.weights import WEIGHT_SUSPECTS, weighted_probes

CHECK = Check(
    name="weighted_threshold",
    contract="fn(scores, weights, alpha, test_weight) returns the least score at or below which "
    "lies 1 - alpha of the weight, the test point's included. If there is none, it returns inf or "
    "None, or raises.",
    options=CalibrationOptions,
    probes=lambda options: weighted_probes(options, atom=True),
    suspects=WEIGHT_SUSPECTS,
)
