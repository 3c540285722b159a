"""Remedies as keys of the file, each with the table that it belongs under."""

import re
from dataclasses import dataclass, field
from typing import Any

from certcp.deployments.log_table import INHERITED
from certcp.deployments.toml_text import key_line
from certcp.inputs.options import Repeats, Settings
from certcp.reports.premises import Remedy
from certcp.reports.words import listed

ENTRY, LOG = "[[deployment]]", "[deployment.log]"
_LISTS = "where", "new_where", "test_where", "group", "literal", "ignore"
_FLAG = re.compile(r"(?<![^ (])--([a-z][a-z-]*)")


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
