"""Phrases that the reports on logs share."""

INDEPENDENT = "the cases are independent, and the rule was fixed before them"


def seen(covered: int, total: int) -> str:
    return f"{covered} of {total} covered ({covered / total:.4f})" if total else "no case"
