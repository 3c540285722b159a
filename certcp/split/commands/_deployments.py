"""A TOML file that lists deployments. Each becomes the arguments of one ``certcp audit``."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from certcp.cli.settings import arguments_of, context_of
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
        deployed = list(arguments_of("threshold", settings.get("threshold", {})))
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
            context = context_of(command, source, settings)
        deployments[name] = {key: x for key, x in context.params.items() if key != "as_json"}
    return deployments


def _one_spelling(path: str, table: dict[str, Any]) -> dict[str, Any]:
    respelt = {key.replace("-", "_"): value for key, value in table.items()}
    if len(respelt) < len(table):
        raise InputError(f"{path} gives a key twice, with hyphens and with underscores; drop one")
    return respelt


def _digits(text: str) -> str:
    return text.replace("_", "")
