"""An entry with a log, a limit or a key that it requires: its job, and what that finds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from certcp.audits.request import AuditRequest
from certcp.cases.selection import Cases
from certcp.deployments.chain_result import Deployment
from certcp.deployments.jobs import Job
from certcp.deployments.limits import SizeLimit
from certcp.deployments.links import Link
from certcp.deployments.log_table import LogTable
from certcp.deployments.production import Production
from certcp.deployments.remedies import ENTRY, Table
from certcp.files.sheets import listed_columns
from certcp.inputs.options import settings_of
from certcp.reports.premises import Remedy
from certcp.reports.sizes import Sizes
from certcp.reports.words import listed
from certcp.results import Judgement
from certcp.verdicts import INCONCLUSIVE

HELD_OUT = Remedy(
    "no calibration row was used to fit, tune or choose the model", {"held_out": True}
)


@dataclass(frozen=True)
class Chain:
    job: Job
    command: str
    limit: SizeLimit
    log: LogTable | None
    unanswered: Sequence[str]
    """The keys that the entry requires, and lacks."""

    def inputs(self) -> list[str | None]:
        return [*self.job.inputs(), self.log.keys.file if self.log else None]

    def outputs(self) -> list[str | None]:
        return [*self.job.outputs(), *(self.log.outline.outputs() if self.log else ())]

    def run(self, command: str | None) -> tuple[Deployment, list[str]]:
        """The result, and remarks on its files. Call it inside `writing`."""
        result, production = self.judge()
        self.job.request.save(result.audit)
        if production is not None:
            production.save(result.checks)
        return result, self.job.delivery.write(result, command)

    def judge(self) -> tuple[Deployment, Production | None]:
        """It writes nothing."""
        production, significance = None, Fraction(0)
        if self.log is None:
            audit = self.job.judge()
        else:
            cases = calibration_cases(self.log.audited, self.job.sources[0])
            audit = replace(self.job, sources=[cases.source]).judge()
            production = Production(self.log, audit, cases, table_of(self.job))
            significance = self.log.significance
        return Deployment(audit, list(self._links(audit, production)), significance), production

    def _links(self, audit: Judgement, production: Production | None) -> Iterator[Link]:
        if self.unanswered:
            words = f"{open_words(self.unanswered)} This is no pass until that is answered."
            remedies = [HELD_OUT] if "held_out" in self.unanswered else []
            yield Link("questions", INCONCLUSIVE, words, (), remedies, table=table_of(self.job))
        yield audit_link(self.job, self.command, audit)
        if production is not None:
            yield from production.links()
        if self.limit:
            sizes = dict(_sizes_of(audit))
            if production is not None and (logged := production.sizes) is not None:
                sizes["the log"] = logged
            yield self.limit.link(sizes)


def open_words(keys: Sequence[str]) -> str:
    return f"the file requires {listed(keys)}, which nobody has set yet."


def table_of(job: Job) -> Table:
    shipped = {} if job.shipped is None else {"threshold_from": str(job.shipped)}
    return Table(ENTRY, settings_of(job.request) | shipped)


def audit_link(job: Job, command: str, audit: Judgement) -> Link:
    """A gate is not passed by a recommendation."""
    said = "nothing that is deployed was judged." if audit.verdict is None else ""
    return Link(command, audit.verdict or INCONCLUSIVE, said, part=audit, table=table_of(job))


def calibration_cases(request: AuditRequest, source: Any) -> Cases:
    """The rows that an audit judges, from a file that is then read only once."""
    names = [*request.columns.names, *request.units.columns]
    return Cases(
        source,
        [*names, *listed_columns(names)],
        request.reading,
        request.selection,
        request.design.group,
        [*request.rule.groups, *request.design.expect],
        request.columns,
    )


def _sizes_of(audit: Any) -> Iterator[tuple[str, Sizes]]:
    if getattr(audit, "sizes", None) is not None:
        yield "the calibration", audit.sizes
        return
    outputs: Mapping[Any, Any] = getattr(audit, "groups", {})
    if all(getattr(part, "sizes", None) is not None for part in outputs.values()):
        yield from ((f"the calibration of {name}", part.sizes) for name, part in outputs.items())
