"""``python -m certcp``."""

import sys

from certcp.cli import script

sys.exit(script())
