"""The weighted quantile."""

from certcp.testing.model import Check
from certcp.testing.scores import CalibrationOptions
from certcp.testing.weights import WEIGHT_SUSPECTS, weighted_probes

CHECK = Check(
    name="weighted_quantile",
    contract="fn(scores, weights, share) returns the least score at or below which lies that share "
    "of the weight. The share is 1 - alpha.",
    options=CalibrationOptions,
    probes=lambda options: weighted_probes(options, atom=False),
    suspects=WEIGHT_SUSPECTS,
)
