"""Audits with their reports, and certificates."""

from functools import partial
from tempfile import mkdtemp

import numpy as np

import certcp
from certcp import certificates
from tests.benchmarks.interfaces.cases import Call
from tests.benchmarks.interfaces.split import ALPHA, DELTA, ROWS, SIZES, k, ranks

GROUPS = 5, 100, 1000
ROUNDS = 100, 10**4, 10**5


def audit(d):
    return certcp.audit_threshold(d.draw("scores"), 77.7, ALPHA, DELTA)


def grouped(d):
    """The audit of n groups of about 100 scores, most of which fall short."""
    scores, groups = d.column("scores", 100 * d.n), d.draw("groups", 100 * d.n) * 10**6
    return partial(
        certcp.audit_groups, scores, d.held(groups.astype(int) % d.n), 77.7, ALPHA, DELTA
    )


def mapie(d):
    from mapie.regression import SplitConformalRegressor
    from sklearn.linear_model import Ridge

    X, y = d.draw("X", d.n, 3), d.draw("y")
    model = SplitConformalRegressor(Ridge().fit(X, y), confidence_level=0.9).conformalize(X, y)
    return partial(certcp.audit_model, model, d.draw("tests", 100, 3), ALPHA)


def predictions(d):
    return partial(certcp.audit_predictions, d.column(), ALPHA, DELTA, lower=1.5, upper=77.7)


def aps(d):
    chances = np.random.default_rng(0).dirichlet(np.ones(10), d.n)
    return partial(certcp.class_scores, chances, np.arange(d.n) % 10, "aps")


def pack(d):
    result = audit(d)
    return partial(certcp.write_pack, result, mkdtemp(dir="."), certcp.certify_audit(result))


def aci(d):
    return certcp.online.ACI(ALPHA).run(d.draw("scores", d.n + 1))


def online_log(d):
    run = aci(d)
    levels = np.array(run.level_numerators) / run.level_denominator
    columns = {"thresholds": d.held(run.thresholds), "scores": d.column("scores", d.n + 1)}
    log = d.held(levels), d.held(run.errors)
    return partial(certcp.audit_online, *log, ALPHA, 0.01, window=100, **columns)


def monitor(d):
    return certcp.monitor_coverage([d.n * 9 // 10] * 24, d.n, 0.1, n=999)


def holdout(d):
    return certcp.audit_holdout(d.n * 89 // 100, d.n, 999, 900)


def p_function(d):
    return certcp.full.mean_p_function(d.draw("y"))


AUDITS = [
    Call(
        "audit_threshold",
        ROWS,
        lambda d: partial(certcp.audit_threshold, d.column(), 77.7, ALPHA, DELTA),
    ),
    Call(
        "audit_file",
        ROWS,
        lambda d: partial(certcp.audit_file, {"score": d.column()}, alpha=ALPHA, threshold=77.7),
        forms=("array",),
    ),
    Call("Audit.to_dict", ROWS, lambda d: audit(d).to_dict),
    Call("audit_groups", GROUPS, grouped, unit="groups of 100"),
    Call(
        "GroupAudit.to_dict",
        GROUPS,
        lambda d: grouped(d)().to_dict,
        unit="groups",
        forms=("array",),
    ),
    Call("audit_model", SIZES, mapie, "MAPIE", also="Inconclusive LevelAudit"),
    Call("audit_predictions", ROWS, predictions, also="PredictionAudit PredictionGroups"),
    Call(
        "audit_joint",
        ROWS,
        lambda d: partial(certcp.audit_joint, dict.fromkeys("ab", d.column()), None, ALPHA),
        also="JointAudit",
    ),
    Call(
        "audit_weighted",
        ROWS,
        lambda d: partial(certcp.audit_weighted, *[d.column()] * 2, 77.7, ALPHA, test_weight=50),
        also="WeightedAudit",
    ),
    Call("class_scores", SIZES, aps, "APS of 10 classes", forms=("array",)),
    Call("write_pack", (100, 1000, 10**4), pack),
    Call("audit_holdout", ROWS, lambda d: partial(holdout, d), unit="cases"),
    Call("monitor_coverage", ROWS, lambda d: partial(monitor, d), unit="cases a period"),
    Call("Monitor.to_dict", ROWS, lambda d: monitor(d).to_dict, unit="cases a period"),
    Call("certificates.holdout", ROWS, lambda d: partial(certcp.certificates.holdout, holdout(d))),
    Call("certificates.monitor", ROWS, lambda d: partial(certcp.certificates.monitor, monitor(d))),
    Call("Holdout.to_dict", ROWS, lambda d: holdout(d).to_dict, unit="cases"),
    Call("audit_online", ROUNDS, online_log, unit="rounds", also="OnlineAudit"),
    Call("plot_scores", ROWS, lambda d: partial(certcp.plot_scores, audit(d))),
    Call("plot_coverage", ROWS, lambda d: partial(certcp.plot_coverage, audit(d))),
    Call(
        "plot_groups",
        GROUPS,
        lambda d: partial(certcp.plot_groups, grouped(d)()),
        unit="groups",
        forms=("array",),
    ),
    Call(
        "plot_p_function",
        (100, 1000, 10**4),
        lambda d: partial(certcp.plot_p_function, p_function(d), ALPHA),
    ),
    Call("write_report", ROWS, lambda d: partial(certcp.write_report, audit(d), "report.html")),
]


def issuing(name, sizes, arguments, unit=""):
    function = getattr(certificates, name)
    return Call(
        f"certificates.{name}",
        sizes,
        lambda d: partial(function, *arguments(d)),
        unit=unit,
    )


def verifying(note, sizes, issue):
    return Call("verify", sizes, lambda d: partial(certcp.verify, *issue(d)), note)


def written_table(d):
    certcp.write_table(ranks(d.n), "table.csv")
    return "table.csv"


CERTIFICATES = [
    issuing("rank", SIZES, lambda d: (d.n, ALPHA, DELTA)),
    issuing("min_size", (10, 100, 1000), lambda d: (1 / d.n, DELTA), "as 1 / alpha"),
    issuing("binomial_tail", SIZES, lambda d: (d.n, k(d.n), 0.9)),
    Call(
        "certificates.plan_size",
        (20, 100, 1000),
        lambda d: partial(certificates.plan_size, ALPHA, DELTA, below=1 / d.n),
        unit="as 1 / width",
        also="certificates.plan",
    ),
    Call(
        "certificates.rank_table",
        SIZES,
        lambda d: partial(certificates.rank_table, range(1, d.n + 1), ALPHA, DELTA),
        unit="cells",
        also="certificates.table",
    ),
    issuing("size_table", (10, 100, 1000), lambda d: (ALPHA, DELTA, range(1, d.n + 1)), "cells"),
    issuing("online_run", (100, 1000, 10**4), lambda d: (aci(d),), "rounds"),
    Call("certify_audit", (100, 1000, 10**4), lambda d: partial(certcp.certify_audit, audit(d))),
    Call(
        "write_certificate",
        SIZES,
        lambda d: partial(certcp.write_certificate, certificates.table(ranks(d.n)), "table.json"),
        unit="cells",
        also="certificates.to_bytes",
    ),
    verifying("a rank", SIZES, lambda d: (certificates.rank(d.n, ALPHA, DELTA),)),
    verifying("a table", SIZES, lambda d: (certificates.table(ranks(d.n)),)),
    verifying("an audit", (100, 1000, 10**4), lambda d: certcp.certify_audit(audit(d))),
    Call(
        "verify_table",
        SIZES,
        lambda d: partial(certcp.verify_table, written_table(d)),
        unit="cells",
    ),
]
