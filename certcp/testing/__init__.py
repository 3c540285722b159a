"""Judge conformal code by exact probes: ``check_threshold(fn)`` or ``assert_threshold(fn)``.

Each check NAME gives ``check_NAME``, which returns a `Report`, and ``assert_NAME``. `strategies`
and `parametrize_checks` need the extra ``testing``; nothing else here does.
"""

from certcp.faces import attach

__getattr__, __dir__, __all__ = attach(__name__)
__all__.remove("strategies")
