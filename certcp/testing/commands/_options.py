"""The options of the conformance checks as flags, for ``certcp check`` and ``certcp vectors``."""

from dataclasses import Field, fields
from typing import Any

import click

from certcp.cli.options import Command
from certcp.testing.functions import check_names, load_check
from certcp.testing.model import Check
from certcp.testing.options import Options


def check_options(command: Command) -> Command:
    """--check, and a flag for each option that some check has."""
    names = check_names()
    known: dict[str, list[Field[Any]]] = {}
    for item in (item for name in names for item in fields(load_check(name).options)):
        known.setdefault(item.name, []).append(item)
    for name, (item, *others) in reversed(known.items()):
        flag = f"--{name.replace('_', '-')}"
        text = " ".join(dict.fromkeys(x.metadata["help"] for x in (item, *others)))
        switch = isinstance(item.default, bool)
        form: dict[str, Any] = {"is_flag": True} if switch else {"metavar": "VALUE"}
        flag += f"/--no-{flag[2:]}" if item.default is True else ""
        command = click.option(flag, name, default=None, help=text, **form)(command)
    text = "What the code computes; certcp check --help lists the checks. [default: threshold]"
    return click.option("--check", default="threshold", metavar="NAME", help=text)(command)


def contracts() -> str:
    """What each check's function takes and returns, as paragraphs of help."""
    lines = (f"{name.replace('_', '-')}: {load_check(name).contract}" for name in check_names())
    return "\n\n".join(["The checks:", *lines])


def read_check(given: dict[str, Any]) -> tuple[Check[Any, Any], Options]:
    check = load_check(given.pop("check"))
    return check, check.options.read({k: v for k, v in given.items() if v is not None})
