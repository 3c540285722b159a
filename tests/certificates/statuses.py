"""The checker's answer to a claim, for tests that write their own."""

import json

from certcp import checker
from tests.certificates.examples import FIXTURES
from tests.certificates.second_reader import assumption


def stored(name):
    """A stored claim, and its data file."""
    path = FIXTURES / "v1" / f"{name}.json"
    data = path.with_suffix(".csv")
    return json.loads(path.read_bytes())["claim"], data.read_bytes() if data.exists() else None


def document(claim):
    """The file of a claim, with the usual accept rule and assumption. Numbers become strings."""
    terms = {"assumption": assumption(claim), "accept_rule": checker.ACCEPT_RULE}
    spelt = json.loads(json.dumps(terms | claim, default=str), parse_int=str)
    return json.dumps({"format": checker.FORMAT, "version": 1, "claim": spelt}).encode()


def status_of(text, data=None):
    """0, 1 or 2, but "limit" where the 2 is for a limit."""
    try:
        checker.check(text, data)
    except checker.PastLimit:
        return "limit"
    except checker.Rejected as error:
        return error.status
    return 0


def status(claim, data=None):
    return status_of(document(claim), data)


def words(claim, data=None):
    """What the checker says of a claim, true or not."""
    try:
        return " ".join(checker.check(document(claim), data)[1])
    except checker.Rejected as error:
        return str(error)
