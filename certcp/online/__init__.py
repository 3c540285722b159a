"""Online conformal methods whose long-run miss rate is bounded on every stream."""

from certcp.online.accounts import Account, Run
from certcp.online.core import ACI, OLCP, Method
from certcp.online.dtaci import DtACI
from certcp.online.hedge import OLCPHedge
from certcp.online.states import resume

__all__ = ["ACI", "OLCP", "Account", "DtACI", "Method", "OLCPHedge", "Run", "resume"]
