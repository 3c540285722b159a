"""``python -m certcp``."""

import sys

from certcp.cli import main

sys.exit(main())
