"""A timing case for every public function, class, method and command."""

from tests.benchmarks.interfaces import audits, commands, kit, methods, risks, split

SECTIONS = {
    "Ranks, laws and tables": split.LEVELS,
    "Scores and sets": split.COLUMNS,
    "Audits and reports": audits.AUDITS,
    "Certificates": audits.CERTIFICATES,
    "Full conformal": methods.FULL,
    "Weighted and online": methods.WEIGHTED + methods.ONLINE,
    "Risks and outliers": risks.RISKS,
    "Enumeration": split.ENUMERATIONS,
    "The test kit": kit.CHECKS,
    "Commands": commands.COMMANDS,
}
