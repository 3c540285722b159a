"""Judge conformal code by exact probes: ``check_threshold(fn)`` or ``assert_threshold(fn)``.

Each file NAME.py in ``checks`` gives ``check_NAME``, which returns a `Report`, and ``assert_NAME``.
`strategies` and `parametrize_checks` need the extra ``testing``; nothing else here does.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from certcp.testing import checks
from certcp.testing.callers import FunctionCaller
from certcp.testing.cases import parametrize_checks
from certcp.testing.engine import run
from certcp.testing.report import Finding, Report
from certcp.testing.shapes import probe_scores

__all__ = ["Finding", "Report", "parametrize_checks", "probe_scores"]
__all__ += [f"{verb}_{name}" for name in checks.names() for verb in ("check", "assert")]


def __dir__() -> list[str]:
    return [*__all__, "strategies"]


def __getattr__(name: str) -> Any:
    if name == "strategies":
        return import_module(f"{__name__}.strategies")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    verb, _, subject = name.partition("_")
    check = checks.load(subject)

    def checking(fn: Callable[..., Any], /, **options: Any) -> Report:
        return run(check, FunctionCaller(fn), check.options.read(options))

    def asserting(
        fn: Callable[..., Any], /, *, allow_conservative: bool = False, **options: Any
    ) -> None:
        __tracebackhide__ = True
        report = checking(fn, **options)
        if not report.passes(allow_conservative):
            raise AssertionError(str(report))

    function: Any = checking if verb == "check" else asserting
    function.__name__ = function.__qualname__ = name
    function.__doc__ = check.manual()
    globals()[name] = function
    return function
