"""A check as its two functions, and the checks that ``certcp.testing`` exports."""

import inspect
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, ParamSpec, Protocol

from certcp.errors import InputError, brief
from certcp.faces import exports
from certcp.testing.callers import FunctionCaller
from certcp.testing.engine import run
from certcp.testing.model import Check
from certcp.testing.options import several
from certcp.testing.report import Report

P = ParamSpec("P")
Code = Callable[..., Any]
Kinds = str | Sequence[str]
read_kinds = several(lambda kind, _: str(kind).strip())


class Checking(Protocol[P]):
    def __call__(
        self, fn: Code, /, allow: Kinds = (), *args: P.args, **options: P.kwargs
    ) -> Report: ...


class Asserting(Protocol[P]):
    def __call__(
        self,
        fn: Code,
        /,
        allow_conservative: bool = False,
        allow: Kinds = (),
        *args: P.args,
        **options: P.kwargs,
    ) -> None: ...


def functions(check: Check[Any, Any], like: Callable[P, Any]) -> tuple[Checking[P], Asserting[P]]:
    """``check_NAME`` and ``assert_NAME``, with the keywords of the check's class of options."""

    def checking(fn: Code, /, allow: Kinds = (), **options: Any) -> Report:
        return run(check, FunctionCaller(fn), check.options.read(options), read_kinds(allow, ""))

    def asserting(
        fn: Code, /, allow_conservative: bool = False, allow: Kinds = (), **options: Any
    ) -> None:
        __tracebackhide__ = True
        if not (report := checking(fn, allow, **options)).passes(allow_conservative):
            raise AssertionError(str(report))

    made: dict[str, Any] = {"check": checking, "assert": asserting}
    for verb, function in made.items():
        *own, _ = (signature := inspect.signature(function)).parameters.values()
        keywords = inspect.signature(like).parameters.values()
        function.__signature__ = signature.replace(parameters=[*own, *keywords])
        function.__name__ = function.__qualname__ = f"{verb}_{check.name.replace('-', '_')}"
        function.__doc__, function.__module__ = check.manual(), "certcp.testing"
    return made["check"], made["assert"]


def check_names() -> list[str]:
    return sorted(x.removeprefix("check_") for x in exports("certcp.testing") if x[:6] == "check_")


def load_check(name: str) -> Check[Any, Any]:
    if (home := exports("certcp.testing").get(f"check_{name.replace('-', '_')}")) is None:
        raise InputError(f"there is no check {brief(name)}; choose from {', '.join(check_names())}")
    check: Check[Any, Any] = import_module(home).CHECK
    return check
