"""Run a file of deployments, and write the files that speak for all of it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from certcp.certificates.delivery import Delivery
from certcp.certificates.packs import pack_files
from certcp.deployments.chain_result import Deployment
from certcp.deployments.chains import Chain, audit_link
from certcp.deployments.entries import Entry, read_deployments
from certcp.deployments.jobs import Job, Summaries, taken
from certcp.deployments.result import Deployments
from certcp.deployments.summaries import junit, markdown
from certcp.errors import InputError
from certcp.files.reading import recorded, recording
from certcp.files.writing import writing
from certcp.inputs.options import Settings, flag
from certcp.output import write_bytes, write_folder
from certcp.reports.pages import page_bytes
from certcp.reports.provenance import Provenance
from certcp.results import Judgement, Result


@contextmanager
def judged_list(
    path: str, settings: Settings, command: str | None
) -> Iterator[tuple[Deployments, list[str]]]:
    """The result, and remarks on its files. Those take their places when the block ends well."""
    rest = {key: value for key, value in settings.items() if value is not None}
    delivery, summaries = taken(Delivery, rest), taken(Summaries, rest)
    if delivery.certificate is not None:
        raise InputError("each deployment has its own certificates; --pack collects them all")
    if rest:
        raise InputError(f"a file of deployments takes no {flag(next(iter(rest)))}; put it in it")
    # The title and the notes may be for the Markdown alone.
    paged = delivery if summaries.markdown is None else replace(delivery, title=None, note=())
    outputs, inputs = (
        [*paged.paths(), summaries.junit, summaries.markdown],
        list[str | None]([path]),
    )
    with recording():
        jobs = []
        for entry in read_deployments(path):
            with entry.naming():
                jobs.append((entry, job := entry.job()))
                outputs += job.outputs()
                inputs += job.inputs()
        digests = recorded()
    with writing(outputs, inputs):
        results, chains, remarks = {}, {}, []
        for entry, job in jobs:
            with entry.naming(), recording() if any(job.outputs()) else nullcontext():
                found, own = job.run(command)
            results[entry.name], chains[entry.name] = found, _as_chain(entry, job, found)
            remarks += [f"{entry.name}: {remark}" for remark in own]
        about = Provenance(notes=delivery.note, sources=digests | recorded(), command=command)
        _write(result := Deployments(results, chains), delivery, summaries, about)
        yield result, remarks


def _as_chain(entry: Entry, job: Job | Chain, found: Result) -> Deployment:
    if isinstance(found, Deployment):
        return found
    assert isinstance(job, Job)
    assert isinstance(found, Judgement)
    return Deployment(found, [audit_link(job, entry.command, found)])


def _write(result: Deployments, files: Delivery, summaries: Summaries, about: Provenance) -> None:
    title = result.title if files.title is None else files.title
    pack = None if files.pack is None else pack_files(result, title, about)
    if files.html is not None:  # Drawing is slow, and the pack has the same page.
        page = pack["report.html"] if pack else page_bytes(result.sections(), title, about)
        write_bytes(files.html, page)
    if files.pack is not None and pack:
        write_folder(files.pack, pack)
    if summaries.junit is not None:
        write_bytes(summaries.junit, junit(result, title))
    if summaries.markdown is not None:
        write_bytes(summaries.markdown, markdown(result, title, list(files.note)))
