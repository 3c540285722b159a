from certcp.split.checks.strategies import calibrations as calibrations
from certcp.split.checks.strategies import levels as levels
from certcp.split.checks.strategies import sizes as sizes
from certcp.split.checks.strategies import tied_scores as tied_scores
