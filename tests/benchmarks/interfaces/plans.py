"""Plans, and the tables and certificates of tolerance limits."""

from functools import partial

import certcp
from certcp import certificates
from tests.benchmarks.interfaces.cases import Call, Command

SIZES, SHARPNESS, CLASSES = (100, 10**4, 10**5), (3, 100, 10**4), (3, 30, 300)
APART = "as alpha / (alpha - good)"


def acceptance(d):
    return partial(certcp.acceptance_plan, 0.1, 0.05, good=f"{d.n - 1}/{10 * d.n}", beta=0.05)


def plans(d):
    goods = [f"{i}/{20 * d.n}" for i in range(1, d.n + 1)]
    return lambda: certcp.plan_table(0.1, 0.05, good=goods, beta=0.05)["n"]


PLANS = [
    Call("acceptance_plan", SHARPNESS, acceptance, unit=APART, also="AcceptancePlan"),
    Call(
        "holdout_size",
        (1000, 10**4, 10**5),
        lambda d: partial(certcp.holdout_size, 0.1, 0.02, n=d.n),
        also="HoldoutSize",
    ),
    Call(
        "class_budget",
        CLASSES,
        lambda d: partial(certcp.class_budget, range(d.n, 2 * d.n), 0.1),
        unit="classes",
        also="ClassBudget",
    ),
    Call(
        "reach_table",
        SIZES,
        lambda d: lambda: certcp.reach_table(range(d.n), None, 0.05)["coverage_reached"],
        unit="cells",
    ),
    Call("plan_table", (3, 30, 300), plans, unit="plans"),
    Call(
        "certificates.quantile_ranks",
        SIZES,
        lambda d: partial(certificates.quantile_ranks, d.n, 0.5, 0.05),
    ),
    Call(
        "certificates.joint_rank",
        SIZES,
        lambda d: partial(certificates.joint_rank, d.n, 0.1, 20, at_least=18),
    ),
    Call(
        "certificates.joint_size",
        SIZES,
        lambda d: partial(certificates.joint_size, 0.1, d.n),
        unit="new points",
    ),
]
PLAN_COMMANDS = [
    Command("certcp quantile", SIZES, lambda d: f"--n {d.n} --quantile 0.5 --delta 0.05"),
    Command("certcp future", SIZES, lambda d: f"--n {d.n} --m 20 --at-least 18 --alpha 0.1"),
    Command(
        "certcp plan",
        SHARPNESS,
        lambda d: f"--alpha 0.1 --delta 0.05 --good {d.n - 1}/{10 * d.n} --beta 0.05",
        unit=APART,
    ),
    Command("certcp study", (1000, 10**4, 10**5), lambda d: f"--alpha 0.1 --drop 0.02 --n {d.n}"),
    Command(
        "certcp budget",
        CLASSES,
        lambda d: f"--alpha 0.1 --shares {','.join(map(str, range(d.n, 2 * d.n)))}",
        unit="classes",
    ),
]
