"""`audit_file`, and the path from settings to a delivered result that the commands share."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from certcp.cases.requests import Request
from certcp.deployments.jobs import Job, Summaries
from certcp.deployments.kinds import request_kind
from certcp.deployments.shipped import is_toml
from certcp.errors import InputError
from certcp.files.forks import outside_forks
from certcp.files.sources import Source, is_path
from certcp.files.writing import writing
from certcp.inputs.options import Settings, flag, options_of
from certcp.results import Result


@outside_forks
def audit_file(
    source: Source, /, *others: Source, command: str = "audit", **options: Any
) -> Result:
    """What a command that judges data finds in a path, a data frame or arrays.

    Parameters
    ----------
    source
        A path, a pandas or Polars frame, a dictionary of columns, or an array of scores. A path
        that ends in ``.toml`` is a file of deployments, whose result has each in `deployments`.
    others
        The second source of a command that takes two, such as the tests of "outliers".
    command
        "audit", "holdout", "monitor", "shift", "risk", "outliers" or "online".
    options
        The command's options. A switch is True or False. An option that may be repeated takes a
        list, and `where`, or the thresholds of groups, a dictionary.

    Returns
    -------
    Result
        It prints as the command does, and is true if it passes.

    Notes
    -----
    Polars hangs in a forked worker, so there the work is done in a fresh interpreter, and the
    source may not be a Polars frame.

    In a file of deployments, the keys of a ``[[deployment]]`` are the options of its ``command``,
    which is "audit" by default. The second file of "shift" is ``new``, and that of "outliers" is
    ``test``. Write two ends as ``threshold = [-1.5, 2.5]``, groups as ``threshold = {a = 1.5, b =
    inf}``, and rows as ``where = {split = "cal"}`` or ``where = ["age>=65"]``. ``threshold_from``
    may point to any of those shapes; dots part its keys, and a list's keys count from 0. With
    ``requires = ["held_out", "log"]`` a deployment does not pass until it has those keys.

    A ``[deployment.log]`` takes its columns, groups, units and levels from its audit. It may give
    a column another name, and takes the other options of ``certcp monitor``. Besides those:

    - ``lower`` and ``upper``, or ``set``: what production issued. Ends may be rounded to nearest or
      outward, or clipped where no outcome lies beyond.
    - ``wider = true``: production may add to what the rule gives, as by never issuing an empty set.
    - ``since``: the day on which the calibration ships. Until the first row comes, and for at most
      ``max_age``, the deployment passes on its audit alone.
    - ``tolerance``: a fall of coverage that the test for a shift lets pass. The default is 0.
    - ``significance``: the chance of a false alarm, of which the monitor has half. It is 0.05.
    - ``require_target = true``: there is no pass until the log shows that the target is met.
    - ``scores = false``: the log lacks the columns of the score, so only coverage is watched.
    - ``unit`` with ``cover = "mean"``: the log's rows depend on each other, though those of the
      calibration do not. Copies and shifts are then not looked for.

    A log cannot follow weights, several outputs or a mean over units; list it as a deployment of
    its own, with ``command = "monitor"``. A deployment with a log or a limit has `checks`, the
    verdict of each check, and `parts`, the results of its audit, monitor and shift test. Its JSON
    has the keys of its audit, with "checks", "monitor" and "shift".

    Examples
    --------
    >>> certcp.audit_file({"score": range(1, 100)}, coverage="90%", threshold=90).verdict
    'valid'
    """
    kind, sources = request_kind(command), [source, *others]
    sources += [options.pop(x) for x in kind.sources[len(sources) :] if x in options]
    if len(sources) != len(kind.sources):
        raise InputError(f"{command} takes these sources: {' and '.join(kind.sources)}")
    with delivered(kind, sources, options, None) as (result, _):
        return result


@contextmanager
def delivered(
    kind: type[Request], sources: Sequence[Source], settings: Settings, command: str | None
) -> Iterator[tuple[Result, list[str]]]:
    """The result, and remarks on its files. Those take their places when the block ends well."""
    if is_path(sources[0]) and is_toml(path := os.fspath(sources[0])):
        from certcp.deployments.listing import judged_list  # It loads the mathematics of logs.

        with judged_list(path, settings, command) as found:
            yield found
        return
    if given := [key for key in options_of(Summaries) if settings.get(key) is not None]:
        raise InputError(
            f"{flag(given[0])} is for a file of deployments; write one with certcp init"
        )
    job = Job.of(kind, sources, settings)
    with writing(job.outputs(), job.inputs()):
        yield job.run(command)
