"""Every public callable and command has a timing case, and the cases run."""

import inspect
from operator import attrgetter

import click
import pytest

import certcp
from certcp import cli
from tests.benchmarks.interfaces import SECTIONS, commands, kit
from tests.benchmarks.interfaces.inputs import Inputs

CALLS = [case for cases in SECTIONS.values() for case in cases if case not in commands.COMMANDS]
MINOR = {"block", "complement", "level_values", "pairs", "passes", "per_end", "pieces"}
MINOR |= {"answer", "pictures"}
MINOR |= {"coming", "fails", "finished", "limits_of", "next_limit_of"}
"""Methods that do no work of their own, or only serve the timed ones."""


def public(module):
    """The name of each function, class and method that a user can call."""
    prefix = f"{module.__name__}.".removeprefix("certcp.")
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.ismodule(value):
            yield from public(value)
        elif inspect.isfunction(value):
            yield prefix + name
        elif inspect.isclass(value) and value.__module__.startswith("certcp"):
            if not issubclass(value, Exception):
                yield prefix + name
            for method, function in inspect.getmembers(value, inspect.isfunction):
                ours = function.__module__.startswith("certcp")
                if ours and not method.startswith("_") and method not in MINOR:
                    yield f"{prefix}{name}.{method}"


def subcommands(command, name):
    if not isinstance(command, click.Group):
        return {name}
    children = {x: command.get_command(None, x) for x in command.list_commands(None)}
    return set().union(*(subcommands(child, f"{name} {x}") for x, child in children.items()))


def test_every_public_callable_has_a_case():
    names = {name for case in CALLS for name in case.names}
    owners = {name.rpartition(".")[0] for name in names} - {""}
    timed = [attrgetter(name)(certcp) for name in names | owners]
    wanted = [*public(certcp), *public(certcp.testing.strategies)]
    timed += [certcp.Result, certcp.online.OLCPHedge.state]  # Each is timed through its relatives.
    assert [name for name in wanted if attrgetter(name)(certcp) not in timed] == []


def test_every_command_has_a_case():
    assert {case.subject for case in commands.COMMANDS} == subcommands(cli.certcp, "certcp")


def test_the_calls_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quick = [case for case in CALLS if case not in kit.CHECKS and case.subject != "write_report"]
    assert all(case.seconds(Inputs(case.sizes[0])) for case in quick)


@pytest.mark.parametrize("case", commands.COMMANDS, ids=attrgetter("label"))
def test_the_commands_give_a_verdict(case, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, error = run(*case.words(Inputs(case.sizes[0], "CSV")))
    assert (status in (0, 1, 3), error) == (True, "")
