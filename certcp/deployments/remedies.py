"""Remedies as keys of the file, each with the table that it belongs under."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from certcp.deployments.log_table import INHERITED
from certcp.deployments.toml_text import key_line
from certcp.inputs.options import Option, Repeats, Settings
from certcp.reports.premises import Remedy
from certcp.reports.words import listed

ENTRY, LOG = "[[deployment]]", "[deployment.log]"
_LISTS = "where", "new_where", "test_where", "group", "literal", "ignore"
_FLAG = re.compile(r"(?<![^ (])--([a-z][a-z-]*)")
_ADVISED = re.compile(
    r"(?:(?P<verb>\bpass )|(?<=\bor ))--(?P<key>[a-z][a-z-]*)"
    r"(?P<rest>[= ](?P<value>'[^']*'|\S+?(?=[,.;]?(?:\s|$))))?"
)


@dataclass(frozen=True)
class Table:
    heading: str
    settings: Settings = field(default_factory=dict)
    """What it says now."""
    above: "Table | None" = None
    """The deployment's, if this is its log's."""

    def spell(self, remedy: Remedy) -> str:
        words, lines = self.instruction(remedy)
        return f"{words} {listed(lines)}".rstrip()

    def instruction(self, remedy: Remedy, in_place: bool = False) -> tuple[str, list[str]]:
        """A sentence, and the lines of TOML that it leads to. Those may stand `in_place`."""
        condition, options, advice = remedy._replace(advice=as_keys(remedy.advice))
        if not options:
            return f"If {condition}, {advice}.", []
        if self.above is not None and not INHERITED.isdisjoint(options):
            return self.above.instruction(remedy)
        if "threshold" in options and (place := self.settings.get("threshold_from")):
            return f"If {condition}, ship {options['threshold']} in {place}.", []
        verb = advice.rstrip(":") or "set"
        if present := [key for key in options if key in self.settings]:
            verb += f", in place of the present {listed(present)}"
        lines = [key_line(key, self._joined(key, value)) for key, value in options.items()]
        if in_place:
            return f"If {condition}, {verb}:", lines
        if len(options) > 1:
            verb += ", each on a line of its own"
        return f"If {condition}, then under {self.heading} {verb}:", lines

    def _joined(self, key: str, value: Any) -> Any:
        """A command line may repeat an option, where a table gives its key only once."""
        if key not in _LISTS:
            return value
        added = value if isinstance(value, list | tuple) else [value]
        return Repeats(dict.fromkeys([*self.settings.get(key, ()), *map(str, added)]))


def as_keys(words: str) -> str:
    """Advice that names options as the command line does, with the file's keys in their place."""
    return _FLAG.sub(lambda found: found[1].replace("-", "_"), words)


def as_settings(words: str, options: Mapping[str, Option | None], of_log: Collection[str]) -> str:
    """An error in the file's terms. An option that it advises becomes a line to write."""

    def line(found: re.Match[str]) -> str:
        key, value, rest = found["key"].replace("-", "_"), found["value"], found["rest"] or ""
        if (option := options.get(key)) is None:
            return found[0]
        is_prose = rest[:1] != "=" and re.fullmatch("[a-z]*", value or "")
        if option.is_switch:
            key_words = key_line(key, True)
        elif is_prose and value not in option.choices:
            key_words = key
        else:
            key_words, rest = key_line(key, value.strip("'")), ""
        place = f" under {LOG}" if key in of_log else ""
        return f"set {key_words}{place}{rest}" if found["verb"] else f"{key_words}{rest}"

    return as_keys(_ADVISED.sub(line, words))
