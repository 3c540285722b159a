"""Each command as a whole process."""

import shlex
from pathlib import Path

import numpy as np

import certcp
from tests.benchmarks.interfaces.audits import ROUNDS, aci, written_table
from tests.benchmarks.interfaces.cases import Command
from tests.benchmarks.interfaces.plans import PLAN_COMMANDS
from tests.benchmarks.interfaces.risks import RISK_COMMANDS
from tests.benchmarks.interfaces.split import ROWS, SIZES, ranks

LEVELS = "--alpha 0.1 --delta 0.05"
AUDIT = f"{LEVELS} --threshold 77.7"
RECIPES = shlex.quote(str(Path(__file__).parents[3] / "docs/examples/recipes.py"))


def scores(d):
    return d.file("scores", score=d.draw("scores"))


def predictions(d):
    y, pred = d.draw("y") + d.draw("scores"), d.draw("y")
    return f"{d.file('predictions', y=y, pred=pred)} --y y --pred pred"


def groups(d):
    names = np.char.add("site ", d.labels(d.n // 100).astype(str))
    return f"{d.file('groups', score=d.draw('scores'), site=names)} --group site"


def certificate(d):
    certcp.write_certificate(certcp.certificates.table(ranks(d.n)), "table.json")
    return "table.json"


def train_and_test(d):
    X, tests = d.draw("X", 10, d.n), d.draw("tests", 10, 100)
    names = [f"x{j}" for j in range(10)]
    train = d.file("train", **dict(zip(names, X, strict=True)), y=X.sum(axis=0) + d.draw("noise"))
    return f"{train} {d.file('test', **dict(zip(names, tests, strict=True)))}"


def online_log(d):
    run = aci(d)
    levels = np.array(run.level_numerators) / run.level_denominator
    columns = {"score": run.scores, "threshold": run.thresholds, "error": run.errors.astype(int)}
    return d.file("log", level=levels, **columns)


COMMANDS = [
    Command("certcp rank", SIZES, lambda d: f"--n {d.n} {LEVELS}"),
    Command("certcp size", (1, 100, 1000), lambda d: f"--order {d.n} {LEVELS}", unit="as order"),
    *PLAN_COMMANDS,
    Command("certcp table", ROWS, lambda d: f"--n 1:{d.n} {LEVELS} -o table.csv", unit="cells"),
    Command("certcp audit", ROWS, lambda d: f"{scores(d)} {AUDIT}"),
    Command("certcp audit", ROWS, lambda d: f"{predictions(d)} {AUDIT}", "`--y --pred`"),
    Command("certcp audit", SIZES, lambda d: f"{groups(d)} {AUDIT}", "groups of 100"),
    Command("certcp audit", SIZES, lambda d: f"{scores(d)} {AUDIT} --html report.html", "`--html`"),
    Command("certcp checker", SIZES, lambda d: f"{certificate(d)} -o checker.py", unit="cells"),
    Command("certcp holdout", ROWS, lambda d: f"{scores(d)} --n 999 {AUDIT}"),
    Command("certcp holdout", SIZES, lambda d: f"{groups(d)} --n 999 {AUDIT}", "groups of 100"),
    *RISK_COMMANDS,
    Command(
        "certcp monitor", ROWS, lambda d: f"{scores(d)} --time score --every 1000 --n 999 {AUDIT}"
    ),
    Command("certcp verify", SIZES, certificate, "a certificate", "cells"),
    Command("certcp verify", ROWS, written_table, "a CSV table", "cells"),
    Command(
        "certcp check",
        (10, 1000, 10**4),
        lambda d: f"{RECIPES}:order_statistic --max-n {d.n}",
        unit="as `--max-n`",
    ),
    Command("certcp vectors", (10, 1000, 10**4), lambda d: f"--max-n {d.n}", unit="as `--max-n`"),
    Command(
        "certcp full",
        (100, 1000, 10**4),
        lambda d: f"{train_and_test(d)} --alpha 0.1",
        "100 test rows",
    ),
    Command("certcp online run", ROUNDS, lambda d: f"{scores(d)} --alpha 0.1 -o run.csv"),
    Command(
        "certcp online run",
        ROUNDS,
        lambda d: f"{predictions(d)} --alpha 0.1 -o run.csv",
        "`--y --pred`",
    ),
    Command(
        "certcp online audit",
        ROUNDS,
        lambda d: f"{online_log(d)} --alpha 0.1 --step 0.01 --window 100",
    ),
]
