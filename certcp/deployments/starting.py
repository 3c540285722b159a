"""A new file of deployments: what was given and found, and each question that is still open."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from certcp.audits.request import AuditRequest
from certcp.deployments import guesses
from certcp.deployments.chains import HELD_OUT, Chain, calibration_cases
from certcp.deployments.entries import DEPLOYED, Entry
from certcp.deployments.jobs import Job
from certcp.deployments.remedies import ENTRY, LOG, Table, as_keys
from certcp.deployments.shipped import is_toml
from certcp.deployments.toml_text import comment, key_line
from certcp.errors import InputError
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns
from certcp.files.sheets import Sheet
from certcp.files.sources import read_sheet
from certcp.files.writing import writing
from certcp.inputs.options import Settings, build, options_of
from certcp.output import write_bytes
from certcp.reports.premises import Doubt, Remedy
from certcp.reports.words import printable
from certcp.results import Judgement, Result

_OPENING = (
    "Check this file with certcp audit {}. It does not pass while a QUESTION below is open. To "
    "answer one, take the # off the lines that are true, and fill in any word in capitals. Give no "
    "key twice. Each key is an option of certcp audit, and paths start from this file's folder."
)
_FOUND = "certcp guessed the next keys from the values. Check them."
_TRIED = "90%"
_QUANTILES = dict.fromkeys(("y", "lower", "upper"), "COL")


class Open(NamedTuple):
    """A question, with the ways to answer it."""

    words: str
    remedies: Sequence[Remedy] = ()
    requires: str | None = None
    """The key without which the entry does not pass, where nothing else would stop it."""

    @classmethod
    def of(cls, doubt: Doubt) -> "Open":
        return cls(doubt.evidence, doubt.remedies)

    def lines(self, table: Table) -> Iterator[str]:
        yield ""
        yield from comment(f"QUESTION: {as_keys(self.words)}")
        for remedy in self.remedies:
            words, lines = table.instruction(remedy, in_place=True)
            yield from comment(words)
            yield from (f"# {line}" for line in lines)


_HELD_OUT = Open(
    "Was the model finished before it saw any calibration row? Only you can know that.",
    [HELD_OUT],
    "held_out",
)
_TARGET = Open(
    "What share of new cases do you promise to cover?",
    [
        Remedy("it is 90%, on average over calibration sets", {"coverage": _TRIED}),
        Remedy("you want 95% confidence in it for this one", {"confidence": "95%"}, "also set"),
    ],
    "coverage",
)


def start(file: str, log: str | None, output: str, given: Settings) -> str:
    """Write the file, and say what is left to do."""
    if not is_toml(output):
        raise InputError(f"{output!r} must end with .toml, for certcp audit to know it; rename it")
    if os.path.lexists(output):
        raise InputError(f"{output!r} exists, and may hold your answers; name another with -o")
    if "-" in (file, log):
        raise InputError("the file must name its data; save standard input first")
    draft = Draft(file, log, output, given)
    try:
        text = ("\n".join(draft.lines()) + "\n").encode()
    except UnicodeEncodeError:
        raise InputError("a name is not Unicode, which TOML needs; rename it") from None
    with writing([output]):
        write_bytes(output, text)
    return "\n".join(map(printable, draft.summary()))


@dataclass(frozen=True)
class Draft:
    file: str
    log: str | None
    output: str
    given: Settings

    def lines(self) -> Iterator[str]:
        yield from comment(_OPENING.format(shlex.quote(Path(self.output).name)))
        yield from ("", "[[deployment]]", key_line("name", Path(self.file).stem))
        yield key_line("file", self._from_output(self.file))
        for key, value in self.given.items():
            is_path = key in ("labels", "threshold_from")
            yield key_line(key, self._from_output(value) if is_path else value)
        yield from _found_lines(self._columns or {})
        if required := [x.requires for x in self._questions if x.requires]:
            yield f"{key_line('requires', required)}  # No pass until these are set."
        limit = {"max_set_size": 3} if self._score.label else {"max_width": 20}
        if self._score.label or self._score.y:
            yield from (
                f"# {key_line(*x)}  # Optional: fail if any prediction is larger."
                for x in limit.items()
            )
        table = Table(ENTRY, self.given)
        for question in self._questions:
            yield from question.lines(table)
        if self.log is not None:
            yield from ("", "[deployment.log]", key_line("file", self._from_output(self.log)))
            yield from _found_lines(self._log_keys)
            state = key_line("state", f"{Path(self.file).stem}.state.json")
            yield f"{state}  # Keeps the counts, so that old rows may go."
            yield f"# {key_line('max_age', '45 days')}  # Optional: the log's greatest age."
            yield f"# {key_line('tolerance', '0.02')}  # Optional: a fall that does no harm."
            for question in self._logged[1]:
                yield from question.lines(Table(LOG, above=table))

    def summary(self) -> Iterator[str]:
        found = {**(self._columns or {}), **self._log_keys}
        yield f"Wrote {self.output}."
        if found:
            yield f"Guessed: {', '.join(key_line(*pair) for pair in found.items())}."
        if self._is_asked and self._audit is not None:
            result = self._audit if self._logged[0] is None else self._logged[0]
            yield f"So far: {as_keys(result.report().headline)}"
        questions = [*self._questions, *self._logged[1]]
        yield from (f"QUESTION: {as_keys(question.words)}" for question in questions)
        first = "Answer each question in the file, and then run" if questions else "Now run"
        yield f"{first}: certcp audit {shlex.quote(self.output)}"

    @property
    def _is_deployed(self) -> bool:
        return not self.given.keys().isdisjoint(DEPLOYED)

    @property
    def _has_target(self) -> bool:
        return not self.given.keys().isdisjoint(("alpha", "coverage", "tails"))

    @property
    def _is_asked(self) -> bool:
        """Whether the question is whole, so that a verdict is about the user's own."""
        return self._is_deployed and self._has_target

    @cached_property
    def _calibration(self) -> Sheet:
        request = Job.of(AuditRequest, [self.file], self.given).request
        assert isinstance(request, AuditRequest)
        return calibration_cases(request, self.file).sheet

    @cached_property
    def _log(self) -> Sheet | None:
        return None if self.log is None else read_sheet(self.log, (), Reading()).with_rows()

    @cached_property
    def _columns(self) -> dict[str, str] | None:
        """Those that were found; None if they are neither given nor found."""
        if self.given.keys() & {"score", "y", "label"}:
            return {}
        found = guesses.score_columns(self._calibration, self._log)
        return found and {key: x for key, x in found.items() if key not in self.given}

    @property
    def _settings(self) -> dict[str, Any]:
        return {**self.given, **(self._columns or {})}

    @cached_property
    def _audit(self) -> Judgement | None:
        if self._columns is None:
            return None
        settings = self._settings | ({} if self._has_target else {"coverage": _TRIED})
        return Job.of(AuditRequest, [self.file], settings).judge()

    @cached_property
    def _score(self) -> Columns:
        return build(Columns, {x: y for x, y in self._settings.items() if x in options_of(Columns)})

    @cached_property
    def _questions(self) -> list[Open]:
        questions = []
        if self._columns is None:
            remedies = [
                Remedy("they are an outcome and its prediction", {"y": "COL", "pred": "COL"}),
                Remedy("they are an outcome and two quantiles", _QUANTILES),
                Remedy("they are a true class and the probabilities", {"label": "COL"}),
                Remedy("one holds the scores", {"score": "COL"}),
            ]
            words = f"Which columns are to be judged? There are {self._calibration.choices()}."
            questions.append(Open(words, remedies))
        if not self._has_target:
            questions.append(_TARGET)
        if not self._is_deployed:
            questions.append(self._about_threshold())
        if not self.given.get("held_out"):
            questions.append(_HELD_OUT)
        return [*questions, *map(Open.of, () if self._audit is None else self._audit.doubts)]

    def _about_threshold(self) -> Open:
        words = "Which threshold does production use?"
        if self._has_target and self._audit is not None and not self._audit.doubts:
            words += f" {self._audit.report().headline}"
        remedies = [
            Remedy("production reads it from JSON or TOML", {"threshold_from": "FILE#KEY"}),
            Remedy("it is written in the code", {"threshold": "NUMBER"}),
        ]
        if self._columns is None or self._score.lower or self._score.upper:
            remedies.append(Remedy("lower and upper are the final intervals", {"intervals": True}))
        return Open(words, remedies, "threshold")

    @cached_property
    def _times(self) -> dict[str, int]:
        return {} if self._log is None else guesses.time_columns(self._log, self._score.names)

    @cached_property
    def _log_keys(self) -> dict[str, str]:
        if self._log is None:
            return {}
        keys = {}
        if len(self._times) == 1:
            ((time, days),) = self._times.items()
            keys = {
                "time": time,
                "every": "month" if days > 120 else "week" if days > 28 else "day",
            }
        if self.given.keys().isdisjoint(("set", "intervals")):
            keys |= guesses.issued_columns(self._log, self._score)
        return keys

    @cached_property
    def _logged(self) -> tuple[Result | None, list[Open]]:
        """What the whole entry comes to, and the questions about its log."""
        if self._log is None:
            return None, []
        if "time" not in self._log_keys:
            remedies = [Remedy(f"it is {x!r}", {"time": x}) for x in self._times or ["COL"]]
            words = f"Which column of the log holds the date? There are {self._log.choices()}."
            return None, [Open(words, remedies)]
        if self._audit is None or not self._is_asked:
            return None, []
        settings = self._settings | {"file": self.file, "log": {"file": self.log, **self._log_keys}}
        try:
            chain = Entry("", "", settings).job()
            assert isinstance(chain, Chain)
            result, _ = chain.judge()
        except InputError as error:
            return None, [Open(f"The log cannot be judged yet: {error}.")]
        links = (link for link in result.links if link.part is not result.audit)
        return result, [Open.of(doubt) for link in links for doubt in link.doubts]

    def _from_output(self, path: str) -> str:
        """It may end with #KEY."""
        file, mark, key = path.rpartition("#") if not Path(path).exists() else (path, "", "")
        if not Path(file).is_absolute():
            folder = Path(self.output).parent.resolve()
            file = os.path.relpath(Path(file).parent.resolve() / Path(file).name, folder)
        return f"{Path(file).as_posix()}{mark}{key}"


def _found_lines(keys: Settings) -> Iterator[str]:
    if keys:
        yield from comment(_FOUND)
    yield from (key_line(*pair) for pair in keys.items())
