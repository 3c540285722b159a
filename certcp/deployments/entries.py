"""A TOML file that lists deployments. Each entry's keys are the options of its command."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from certcp.audits.request import AuditRequest
from certcp.deployments.chains import Chain, open_words
from certcp.deployments.jobs import Job, parts_of, taken
from certcp.deployments.kinds import request_kind
from certcp.deployments.limits import SizeLimit
from certcp.deployments.log_table import INHERITED, LogKeys, LogTable
from certcp.deployments.remedies import as_settings
from certcp.deployments.shipped import read_toml
from certcp.errors import CertcpError, InputError, brief
from certcp.files.reading import read_bytes
from certcp.inputs.options import Option, options_of
from certcp.monitoring.monitor_request import MonitorRequest
from certcp.reports.words import listed

Table = dict[str, Any]

_ALIKE = {"alpha", "coverage"}, {"delta", "confidence"}, {"threshold", "threshold_from"}
"""An entry that gives either of a pair overrides the file's default for both."""
DEPLOYED = "threshold", "threshold_from", "set", "p_values", "intervals"


@dataclass(frozen=True)
class Entry:
    """A deployment's keys, with the file's defaults among them."""

    path: str
    name: str
    settings: Table

    @contextmanager
    def naming(self) -> Iterator[None]:
        """Say which deployment an error belongs to."""
        try:
            yield
        except CertcpError as error:
            words = self._in_keys(str(error))
            if keys := self.unanswered:
                words = f"{open_words(keys)} Until then: {words}"
            raise InputError(f"{self.path}, deployment {brief(self.name)}: {words}") from None

    def _in_keys(self, words: str) -> str:
        """A key that both tables take belongs to the log's if the error is about the log."""
        if not self.settings:
            return words
        own, log = _keys(self.command), self.settings.get("log")
        logs = _log_keys() if log else {}
        if not (log and Path(str(log.get("file"))).name in words):
            logs = {key: x for key, x in logs.items() if key not in own}
        return as_settings(words, own | logs, logs)

    @property
    def command(self) -> str:
        return str(self.settings.get("command", "audit"))

    @property
    def unanswered(self) -> list[str]:
        """The keys that it requires and lacks. To set a switch false is no answer."""
        log = self.settings.get("log", {})
        given = {key for key, value in self.settings.items() if value is not False}
        given |= {f"log.{key}" for key, value in log.items() if value is not False}
        given |= {key for pair in _ALIKE[:2] if pair & given for key in pair}
        given |= {"threshold"} if not given.isdisjoint(DEPLOYED) else set()
        return [key for key in self.settings.get("requires", ()) if key not in given]

    def job(self) -> Job | Chain:
        kind, settings = (
            request_kind(self.command),
            self._placed(self.settings, _keys(self.command)),
        )
        files = [settings.pop(key, None) for key in ("file", *kind.sources[1:])]
        if not all(isinstance(file, str) for file in files):
            keys = " and ".join(("file", *kind.sources[1:]))
            raise InputError(f"it needs {keys}, the path of its data in quotes; add that")
        deployed = [key for key in DEPLOYED if key in _keys(self.command)]
        is_named = any(settings.get(key, False) is not False for key in deployed)
        if self.command in ("audit", "risk") and not is_named:
            raise InputError(f"it needs a {listed(deployed, 'or')}, to say what is deployed")
        limit, log = taken(SizeLimit, settings), settings.pop("log", None)
        for key in ("name", "command", "requires"):
            settings.pop(key, None)
        job = Job.of(kind, [self._beside(file) for file in files], settings)
        if log is None and not limit and not self.unanswered:
            return job
        table = None
        if log is not None and isinstance(job.request, AuditRequest):
            own = self._placed(log, _log_keys())
            table = LogTable(taken(LogKeys, own), own, job.request)
        return Chain(job, self.command, limit, table, self.unanswered)

    def _placed(self, table: Table, known: Mapping[str, Option | None]) -> Table:
        """With its paths relative to the file."""
        paths = [
            key for key, x in table.items() if (y := known[key]) and y.is_path and type(x) is str
        ]
        return table | {key: self._beside(table[key]) for key in paths}

    def _beside(self, path: str) -> str:
        file, mark, key = path.partition("#")
        return f"{Path(self.path).parent / file}{mark}{key}"


def read_deployments(path: str) -> list[Entry]:
    return entries_of(path, read_toml(path, read_bytes(path)))


def entries_of(path: str, document: Table) -> list[Entry]:
    """A top-level key is a default for each deployment whose command takes it."""
    defaults = _one_spelling(path, document)
    tables = defaults.pop("deployment", None)
    if not tables or not isinstance(tables, list) or not all(type(x) is dict for x in tables):
        raise InputError(f"{path} lists no deployment; start each with [[deployment]]")
    entries, known = dict[str, Entry](), set[str]()
    for table in (_one_spelling(path, table) for table in tables):
        whole = defaults | table
        bare = Entry(path, str(whole.get("name", whole.get("file", ""))), {})
        if bare.name in entries:
            raise InputError(
                f"{path}: two deployments are called {brief(bare.name)}; name them apart"
            )
        with bare.naming():
            keys = _keys(whole.get("command", "audit"))
            _refuse_unknown(table, keys, "this deployment")
            own = {key: value for key, value in defaults.items() if key in keys}
            entries[bare.name] = Entry(path, bare.name, _merged(path, own, table, keys))
        known |= set(keys)
    try:
        _refuse_unknown(defaults, known, "any of its deployments")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return list(entries.values())


def _merged(path: str, defaults: Table, table: Table, keys: Collection[str]) -> Table:
    overridden = {key for pair in _ALIKE if pair & set(table) for key in pair}
    settings = {key: x for key, x in defaults.items() if key not in overridden} | table
    if "log" in settings:
        logs = [x["log"] for x in (defaults, table) if "log" in x]
        if not all(type(x) is dict for x in logs):
            raise InputError("log is a table; write [deployment.log], and its keys below that")
        settings["log"] = {k: x for log in logs for k, x in _one_spelling(path, log).items()}
        if inherited := sorted(INHERITED & set(settings["log"])):
            raise InputError(f"a log takes {inherited[0]} from its deployment; give it only there")
        _refuse_unknown(settings["log"], _log_keys(), "a log", keys)
    required = settings.get("requires", [])
    if not isinstance(required, list) or not all(type(x) is str for x in required):
        raise InputError('requires is a list of keys; write it like ["held_out"]')
    _refuse_unknown(required, [*keys, *(f"log.{key}" for key in _log_keys())], "this deployment")
    return settings


def _keys(command: object) -> dict[str, Option | None]:
    """Those of an entry. Only an audit has a log, and sizes to limit."""
    kind = request_kind(command)
    own = ["name", "command", "file", *kind.sources[1:], "requires"]
    if kind is not AuditRequest:
        return dict.fromkeys(own) | _options(*parts_of(kind))
    return dict.fromkeys([*own, "log"]) | _options(*parts_of(kind), SizeLimit)


def _log_keys() -> dict[str, Option | None]:
    return {
        x: found for x, found in _options(MonitorRequest, LogKeys).items() if x not in INHERITED
    }


@cache
def _options(*parts: type) -> dict[str, Option | None]:
    found = (pair for part in parts for pair in options_of(part).items())
    return {key: x for name, x in found for key in (name, *x.aliases)}


def _refuse_unknown(
    given: Collection[str], known: Collection[str], owner: str, above: Collection[str] = ()
) -> None:
    """`above` are the keys of the table above, which a line added at the end was meant for."""
    if (key := next((key for key in given if key not in known), None)) is None:
        return
    if key in above:
        raise InputError(f"{key} is a key of the deployment; move it above [deployment.log]")
    nearest = get_close_matches(key.lower(), list(known), 1, 0)[0]
    raise InputError(f"{brief(key)} is no key of {owner}; the nearest is {nearest}")


def _one_spelling(path: str, table: Table) -> Table:
    respelt = {key.replace("-", "_"): value for key, value in table.items()}
    if len(respelt) < len(table):
        raise InputError(f"{path} gives a key twice, with hyphens and with underscores; drop one")
    return respelt
