"""A command's options from a mapping, as a TOML file or a Python call gives them."""

from collections.abc import Iterator
from typing import Any

import click

from certcp.errors import InputError, brief

_JOINED = ("threshold", "tails")


def context_of(command: click.Command, file: str, settings: dict[str, Any]) -> click.Context:
    """A switch is true or false, and nothing else is: a false that is dropped would be ignored."""
    options = {x[2:].replace("-", "_"): param for param in command.params for x in param.opts}
    arguments: list[str] = []
    for key, value in settings.items():
        if key == "json":
            raise InputError("json is no setting of a deployment; pass --json to the command")
        if (is_switch := getattr(options.get(key), "is_flag", False)) != isinstance(value, bool):
            takes = "true or false, without quotes" if is_switch else "no true or false"
            raise InputError(f"{key} takes {takes}; fix it")
        several = key in _JOINED or getattr(options.get(key), "multiple", False)
        if isinstance(value, list | tuple | dict) and not several:
            raise InputError(f"{key} takes one value; list a deployment for each")
        if key == "threshold" and value == {}:
            raise InputError("threshold names no group; give one for each")
        arguments += arguments_of(key, value)
    return command.make_context(command.name, [*arguments, "--", file], help_option_names=[])


def arguments_of(key: str, value: Any) -> Iterator[str]:
    option = f"--{key.replace('_', '-')}"
    if isinstance(value, bool):
        yield from [option] * value
    elif isinstance(value, dict) and key == "where":
        for name, items in value.items():
            if not (values := items if isinstance(items, list | tuple) else [items]):
                raise InputError(f"where gives no value for {brief(name)}; give one or more")
            yield from (f"{option}={name}={x}" for x in values)
    elif isinstance(value, dict):
        yield from (f"{option}={name}={_joined(item)}" for name, item in value.items())
    elif isinstance(value, list | tuple) and key not in _JOINED:
        yield from (f"{option}={item}" for item in value)
    else:
        yield f"{option}={_joined(value)}"


def _joined(value: Any) -> str:
    return ":".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
