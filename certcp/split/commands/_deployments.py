"""A TOML file that lists deployments. Each becomes the arguments of one ``certcp audit``."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from certcp.errors import CertcpError, InputError, brief
from certcp.files.reading import read_bytes


@contextmanager
def naming(path: str, name: str) -> Iterator[None]:
    """Say which deployment an error belongs to."""
    try:
        yield
    except (CertcpError, click.ClickException) as error:
        cause = error.format_message() if isinstance(error, click.ClickException) else error
        raise InputError(f"{path}, deployment {brief(name)}: {cause}") from None


def read_deployments(path: str, command: click.Command) -> dict[str, dict[str, Any]]:
    """Each deployment's options by name. Top-level keys are defaults, and paths are relative."""
    raw = read_bytes(path)
    try:
        # Floats stay text, so that their printed digits count as they do on the command line.
        document = tomllib.loads(raw.decode("utf-8-sig"), parse_float=_digits)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8 ({error}); fix it") from None
    entries = document.pop("deployment", None)
    if not entries or not isinstance(entries, list) or not all(type(x) is dict for x in entries):
        raise InputError(f"{path} lists no deployment; start each with [[deployment]]")
    deployments = {}
    document = _one_spelling(path, document)
    for entry in (_one_spelling(path, entry) for entry in entries):
        overridden = {"alpha", "coverage"} if {"alpha", "coverage"} & set(entry) else set()
        settings = {key: value for key, value in document.items() if key not in overridden} | entry
        name = str(settings.pop("name", settings.get("file", "")))
        deployed = list(_arguments("threshold", settings.get("threshold", {})))
        outputs = "set" in settings or settings.get("intervals")
        if not isinstance(settings.get("file"), str) or not (deployed or outputs):
            raise InputError(
                f"{path}: deployment {brief(name)} needs a file and a threshold, set or intervals"
            )
        if name in deployments:
            raise InputError(f"{path}: two deployments are called {brief(name)}; name them apart")
        for key in {"file", "labels", "html", "certificate", "pack"} & set(settings):
            settings[key] = str(Path(path).parent / str(settings[key]))
        source = settings.pop("file")
        with naming(path, name):
            _refuse_misfits(settings, command)
            options = [text for item in settings.items() for text in _arguments(*item)]
            context = command.make_context("audit", [*options, "--", source], help_option_names=[])
        deployments[name] = {key: x for key, x in context.params.items() if key != "as_json"}
    return deployments


def _one_spelling(path: str, table: dict[str, Any]) -> dict[str, Any]:
    respelt = {key.replace("-", "_"): value for key, value in table.items()}
    if len(respelt) < len(table):
        raise InputError(f"{path} gives a key twice, with hyphens and with underscores; drop one")
    return respelt


def _refuse_misfits(settings: dict[str, Any], command: click.Command) -> None:
    """A switch is true or false, and nothing else is: a false that is dropped would be ignored."""
    switches = {x.name for x in command.params if getattr(x, "is_flag", False)}
    for key, value in settings.items():
        if key == "json":
            raise InputError("json is no setting of a deployment; pass --json to the command")
        if (is_switch := key in switches) != isinstance(value, bool):
            takes = "true or false, without quotes" if is_switch else "no true or false"
            raise InputError(f"{key} takes {takes}; fix it")


def _digits(text: str) -> str:
    return text.replace("_", "")


def _arguments(key: str, value: Any) -> Iterator[str]:
    option = f"--{key.replace('_', '-')}"
    if isinstance(value, list | dict) and key not in (
        "threshold",
        "where",
        "expect",
        "group",
        "literal",
        "note",
        "tails",
    ):
        raise InputError(f"{key} takes one value; list a deployment for each")
    if isinstance(value, bool):
        yield from [option] * value
    elif isinstance(value, dict) and key == "where":
        for name, items in value.items():
            if items == []:
                raise InputError(f"where gives no value for {brief(name)}; give one or more")
            yield from (f"{option}={name}={x}" for x in (items if type(items) is list else [items]))
    elif isinstance(value, dict):
        yield from (f"{option}={name}={_joined(item)}" for name, item in value.items())
    elif isinstance(value, list) and key not in ("threshold", "tails"):
        yield from (f"{option}={item}" for item in value)
    else:
        yield f"{option}={_joined(value)}"


def _joined(value: Any) -> str:
    return ":".join(map(str, value)) if isinstance(value, list) else str(value)
