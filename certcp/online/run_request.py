"""The request of ``certcp online run``."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import polars as pl

from certcp.cases.levels import Target
from certcp.cases.requests import Request
from certcp.cases.samples import Judged
from certcp.cases.selection import Cases, Selection
from certcp.errors import InputError
from certcp.files.layout import canonical
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns, Scored, read_scores, signed_or_absolute
from certcp.files.sheets import listed_columns
from certcp.files.sources import Source
from certcp.inputs.columns import Reals
from certcp.inputs.options import build, flag, option, settings_of
from certcp.online import OLCP, Method, OLCPHedge, Run
from certcp.online.files import (
    read_covariates,
    read_saved,
    with_covariates,
    write_log,
    write_saved,
)
from certcp.online.states import METHODS
from certcp.online.words import BANDWIDTH_HELP, NOT_ASSUMED
from certcp.output import replacing
from certcp.scores.columns import Scores

_METHODS = {name.lower(): method for name, method in METHODS.items()}
_file = partial(option, metavar="FILE", is_path=True)
PROGRESS = ContextVar[Callable[[float], None] | None]("progress", default=None)
"""The command sets it, to be told the share of the stream that is done."""


@dataclass(frozen=True)
class MethodOptions:
    method: str | None = option(
        "Which method to run. [default: olcp with --x, else aci]", choices=tuple(_METHODS)
    )
    target: Target = Target()
    step: str | None = option(
        "How fast the level reacts to misses, above 0 and at most 1. [default: 0.01]", "STEP"
    )
    window: str | None = option("How many past scores to keep. [default: 100]", "COUNT")
    bandwidth: str | None = option(BANDWIDTH_HELP, "H")
    first_level: str | None = option(
        "The miss rate that the first round aims at. [default: the target's]", "LEVEL"
    )
    seed: str | None = option("For the random draws of olcp-hedge. [default: 0]", "N")
    projected: bool = option("Keep the level from 0 to 1, as published. No guarantee then holds.")

    def fresh(self, localized: bool) -> Method:
        kind = _METHODS[self.method or ("olcp" if localized else "aci")]
        if self.seed is not None and kind is not OLCPHedge:
            raise InputError(f"{kind.name} has no seed; leave out --seed")
        given = settings_of(self)
        for name in ("method", "alpha", "coverage"):
            given.pop(name, None)
        return kind(self.target.exact(), **given)


@dataclass(frozen=True)
class RunFiles:
    resume: str | None = _file("Go on from a saved state, with its settings and its score.")
    save: str | None = _file("Save the state after the last row.")
    output: str | None = _file(
        "Write a CSV log with each row's score, level, threshold and error.", aliases=("o",)
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class _RunOfFile(Run):
    """With what its log and its saved state are written from."""

    state: Mapping[str, Any] = field(repr=False)
    every_score: Scores = field(repr=False)
    covariates: Sequence[tuple[str, Reals]] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class OnlineRunRequest(Request):
    """Run an online method over the rows of FILE, in their order.

    It sets a threshold for each row from the rows before, and adapts it so that the target is met
    in the long run, whatever the data.
    """

    settings: MethodOptions = MethodOptions()
    x: Sequence[str] = option(
        "The features by which to weigh past cases, for olcp and olcp-hedge: A,B.",
        "COLS",
        default=(),
        section="Columns",
    )
    files: RunFiles = RunFiles()
    columns: Columns = Columns()
    selection: Selection = Selection()
    reading: Reading = Reading()

    def inputs(self) -> list[str | None]:
        """The new state, and nothing else, may replace the one that it goes on from."""
        resume, save = self.files.resume, self.files.save
        replaced = resume and save and os.path.realpath(resume) == os.path.realpath(save)
        return [self.columns.labels, None if replaced else resume]

    def outputs(self) -> list[str | None]:
        return [self.files.save, self.files.output]

    def judge(self, *sources: Source) -> Judged[Run]:
        method, saved_score = self._method()
        saved, columns = list(method.covariate_names or ()), self.columns
        x = self.x or saved
        if isinstance(method, OLCP) != bool(x):
            remedy = "leave out --x, or use olcp" if x else "name them with --x"
            raise InputError(f"{method.name} {'takes no' if x else 'needs'} covariates; {remedy}")
        if saved_score and not columns.given:
            columns = build(Columns, saved_score)
        expected = [*columns.names, *listed_columns(x)]
        cases = Cases(sources[0], expected, self.reading, self.selection, columns=columns)
        sheet, scored = cases.sheet, read_scores(cases.sheet, columns)
        if scored.signed:
            raise signed_or_absolute(scored)
        score = _definition(columns, scored)
        if saved_score and _plain(score) != _plain(saved_score):
            raise InputError(
                f"the saved window holds the scores of {_as_options(saved_score)}, and these are "
                f"those of {_as_options(score)}; leave those options out, or start a new run"
            )
        x = list(map(sheet.spelt, listed_columns(x, sheet)))
        X = read_covariates(sheet, x)
        covariates = [] if X is None else list(zip(x, X.T, strict=True))
        run = method.run(scored.scores, _named(covariates, saved), progress=PROGRESS.get())
        shown: dict[str, Any] = {
            "question": cases.question(*with_covariates(scored.words, scored.columns, x)),
            "shows_widths": columns.is_size and columns.scale is None,
        }
        result = _RunOfFile(
            **vars(run) | shown,
            state=method.state() | {"score": score},
            every_score=scored.scores,
            covariates=covariates,
        )
        levels = {"alpha": self.settings.target.exact()} if self.settings.target else {}
        return Judged(result, None, [cases], levels=levels, omitted=NOT_ASSUMED)

    def save(self, result: _RunOfFile) -> None:
        if self.files.output is not None:
            with replacing(self.files.output) as log:
                write_log(log, result, result.every_score, result.covariates)
        if self.files.save is not None:
            write_saved(result.state, self.files.save)

    def _method(self) -> tuple[Method, Mapping[str, Any]]:
        """And the options that made the scores in its window, if they are known."""
        if self.files.resume is None:
            return self.settings.fresh(bool(self.x)), {}
        if given := list(settings_of(self.settings)):
            raise InputError(f"--resume brings its own settings; leave out {flag(given[0])}")
        return read_saved(self.files.resume)


def _definition(columns: Columns, scored: Scored) -> dict[str, Any]:
    """The options that make the score. A file of labels is another in each run."""
    options = {name: x for name, x in settings_of(columns).items() if name != "labels"}
    found = {x: scored.columns[x] for x in ("score", "probability") if x in scored.columns}
    return options | found


def _plain(score: Mapping[str, Any]) -> dict[str, str]:
    """Without what only confirms a default."""
    plain = {name: canonical(str(x)) for name, x in score.items() if x != "lac"}
    plain.pop("absolute" if "pred" in plain else "signed", None)
    return plain


def _as_options(score: Mapping[str, Any]) -> str:
    return " ".join(flag(name) if x is True else f"{flag(name)} {x}" for name, x in score.items())


def _named(covariates: Sequence[tuple[str, Any]], saved: Sequence[str]) -> pl.DataFrame | None:
    """Under the names that a saved state has for them, which may differ in case and spacing."""
    names = {canonical(name): name for name in saved}
    columns = [pl.Series(x if x in saved else names.get(canonical(x), x), y) for x, y in covariates]
    return pl.DataFrame(columns) if columns else None
