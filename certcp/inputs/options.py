"""Options as the fields of frozen dataclasses, so that each is declared once.

The command line, Python's keywords and the deployment file all set the same fields, through
`build`. A field without an `option` may hold a further dataclass, whose options count as its own.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from types import MappingProxyType
from typing import Any, TypeVar

from certcp.errors import InputError, brief
from certcp.inputs.levels import level
from certcp.inputs.numbers import count, to_text

Options = TypeVar("Options")
Settings = Mapping[str, Any]
"""Values by the names of options, with underscores for hyphens."""
_CUMULATIVE = ("where", "test_where", "group", "literal", "ignore")


@dataclass(frozen=True)
class Option:
    """A switch has no `metavar` and no `choices`. One that may be repeated has the default ()."""

    help: str
    metavar: str = ""
    default: Any = None
    choices: Sequence[str] = ()
    aliases: Sequence[str] = ()
    required: bool = False
    negative: str = ""
    """The name that turns a switch off, where neither is the default."""
    section: str = ""
    """Of the help."""
    is_path: bool = False
    joins: bool = False
    """Whether a list is one value with several parts, as the two ends of a threshold are."""
    place: tuple[str, ...] = ()
    """The fields that lead to it."""

    @property
    def is_switch(self) -> bool:
        return not (self.metavar or self.choices)

    @property
    def is_repeated(self) -> bool:
        return bool(self.default == ())


class Repeats(tuple[str, ...]):
    """The values of an option that was given several times, and not the parts of one value."""


def option(help: str, metavar: str = "", **details: Any) -> Any:
    """A dataclass field that users set. The `details` are those of `Option`."""
    found = Option(help, metavar, **details)
    if found.is_switch and not found.negative:
        found = replace(found, default=False)
    return field(default=found.default, metadata={"option": found})


def _options_of(kind: type) -> Mapping[str, Option]:
    """By name. A part's `section` serves those of its options that name none."""
    found: dict[str, Option] = {}
    own: Mapping[str, Option]
    for entry in fields(kind):
        if "option" in entry.metadata:
            own = {entry.name: entry.metadata["option"]}
        else:
            own = options_of(type(entry.default)) if is_dataclass(entry.default) else {}
        for name, x in own.items():
            section = x.section or getattr(kind, "section", "")
            found[name] = replace(x, place=(entry.name, *x.place), section=section)
    return MappingProxyType(found)


options_of: Callable[[type], Mapping[str, Option]] = cache(_options_of)


def build(kind: type[Options], settings: Settings) -> Options:
    """The options as these settings give them. None stands for an option that is not given."""
    known = options_of(kind)
    names = {alias: name for name, x in known.items() for alias in (name, *x.aliases)}
    values: dict[tuple[str, ...], Any] = {}
    for key, value in settings.items():
        if key not in names:
            raise _unknown(key, list(names))
        if value is not None:
            if (place := known[names[key]].place) in values:
                raise InputError(f"{names[key]} is given under two names; give it once")
            values[place] = _checked(key, known[names[key]], value)
    for name, x in known.items():
        if x.required and x.place not in values:
            raise InputError(f"{flag(name)} is required; give it")
    return _assembled(kind, values)


def changed(options: Options, settings: Settings) -> Options:
    """With these settings too. A further value for an option such as `where` is added to it."""
    current = settings_of(options)
    for name, value in settings.items():
        adds = value is not None and name in _CUMULATIVE
        current[name] = Repeats([*current.get(name, ()), *_as_list(value)]) if adds else value
    return build(type(options), current)


def settings_of(options: object) -> dict[str, Any]:
    """Those that differ from their defaults."""
    found = {}
    for name, x in options_of(type(options)).items():
        value: Any = options
        for step in x.place:
            value = getattr(value, step)
        if value != x.default:
            found[name] = value
    return found


def flag(name: str) -> str:
    return f"-{name}" if name == "o" else f"--{name.replace('_', '-')}"


def _assembled(kind: type[Options], values: Mapping[tuple[str, ...], Any]) -> Options:
    own = {place[0]: value for place, value in values.items() if len(place) == 1}
    for part in fields(kind):  # type: ignore[arg-type]
        inner = {place[1:]: x for place, x in values.items() if place[0] == part.name and place[1:]}
        if inner:
            own[part.name] = _assembled(type(part.default), inner)
    return kind(**own)


def _unknown(key: str, names: list[str]) -> InputError:
    from difflib import get_close_matches

    nearest = get_close_matches(str(key).lower(), names, 1, 0)[0]
    return InputError(f"{brief(key)} is no option here; the nearest is {nearest}")


def _checked(name: str, found: Option, value: Any) -> Any:
    """As the command line would have it. A false that was taken for text would be ignored."""
    is_flag = isinstance(value, bool) or type(value).__name__ == "bool"  # NumPy has its own.
    if found.is_switch != is_flag:
        takes = "true or false, without quotes" if found.is_switch else "no true or false"
        raise InputError(f"{name} takes {takes}; fix it")
    if is_flag:
        return bool(value)
    if found.is_repeated:
        return Repeats(_texts(name, found, value))
    if hasattr(value, "items") or (_is_list(value) and not found.joins):
        raise InputError(f"{name} takes one value; list a deployment for each")
    if name == "header_line":
        return count(value, name)
    text = _text(found, value)
    if not found.choices:
        return text
    for choice in found.choices:
        if text.lower().replace("_", "-") == choice.replace("_", "-"):
            return choice
    raise InputError(f"{name}={brief(value)} is unknown; choose from {', '.join(found.choices)}")


def _texts(name: str, found: Option, value: Any) -> Iterator[str]:
    if not hasattr(value, "items"):
        is_one = found.joins and _is_list(value) and not isinstance(value, Repeats)
        yield from (_text(found, x) for x in ([value] if is_one else _as_list(value)))
        return
    if not len(value) and name != "where":
        raise InputError(f"{name} names no group; give one for each")
    for key, item in value.items():
        items = [item] if found.joins else _as_list(item)
        if not items:
            raise InputError(f"{name} gives no value for {brief(key)}; give one or more")
        yield from (f"{key}={_text(found, x)}" for x in items)


def _text(found: Option, value: Any) -> str:
    if _is_list(value):
        return (":" if found.joins else ",").join(_text(found, x) for x in value)
    if found.metavar == "LEVEL" and not isinstance(value, str) and 0 < value < 1:
        return to_text(level(value, "level"))  # As text, 1 / 3 would be 0.333...
    return str(value)


def _is_list(value: Any) -> bool:
    return (
        hasattr(value, "__iter__") and not isinstance(value, str) and getattr(value, "ndim", 1) > 0
    )


def _as_list(value: Any) -> list[Any]:
    return list(value) if _is_list(value) else [value]
