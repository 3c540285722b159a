"""Where a report came from. It goes into pages and packs, and never into a certificate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from certcp.reports.answers import Record


@dataclass(frozen=True, kw_only=True)
class Provenance:
    notes: Sequence[str] = ()
    """The user's own."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that was read."""
    command: str | None = None
    date: str = field(default_factory=lambda: f"{datetime.now(UTC):%Y-%m-%d}")

    def record(self) -> Record:
        from importlib.metadata import version

        return {
            "notes": list(self.notes),
            "sha256": dict(self.sources),
            "command": self.command,
            "version": version("certcp"),
            "date": self.date,
        }

    def facts(self) -> list[tuple[str, str]]:
        facts = [("Source", f"{name}, SHA-256 {digest}") for name, digest in self.sources.items()]
        facts += [("Command", self.command)] if self.command else []
        return [*facts, ("Made", f"{self.date} (UTC), by certcp {self.record()['version']}")]
