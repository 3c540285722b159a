"""Check a certcp certificate:  python -I -S checker.py CERTIFICATE [DATA]

Exit status: 0 the claim is true; 1 it is false; 2 the file is malformed, unknown or past a limit,
or the check could not finish; 4 the claim is true, and is that a deployment does not pass.

This file stands alone. It needs only the standard library, and no rounding decides anything.
A certificate holds a claim and no hints: all that the claim says is established here. It was
joined from certcp/checker_parts by `certcp checker`. The format is specified in
docs/certificate-format.md, and the proofs named here are in proofs/.

Throughout, F(j; n, p) = P(Bin(n, p) <= j). It rises with j and falls with n.
"""

import json
import signal
import sys
from pathlib import Path
from typing import Any

from .fields import KINDS, FalseClaim, Fields, PastLimit, Rejected, quote, require
from .plain import ASSUMED, FOUND, LABELS, PROVED, TO_DO, UNPROVED
from .work import allowance

FORMAT, VERSION = "certcp-certificate", 1
MAX_BYTES = 2**26
MAX_VALUES = 4 * 10**6  # Counted as commas and opening brackets, before parsing.
DOES_NOT_PASS = 4
IF_FALSE = f"{TO_DO}rely on nothing that it says, and ask its owner to issue it again."


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise Rejected(f"the field {quote(name)} occurs twice")
        found[name] = value
    return found


def parse(text: bytes) -> Any:
    few = sum(map(text.count, b",[{")) <= MAX_VALUES
    require(few, f"the file is past the limit of {MAX_VALUES:,} values", PastLimit)
    try:
        return json.loads(text.decode("utf-8-sig"), object_pairs_hook=unique)
    except RecursionError:
        raise Rejected("the file is nested too deeply") from None
    except ValueError as error:
        raise Rejected(f"the file is not JSON, or is cut short: {error}") from None


def check(text: bytes, data: bytes | None = None) -> tuple[dict[str, Any], list[str]]:
    """The claim and its words if it is true. Otherwise raises `Rejected`."""
    small = max(len(text), len(data or b"")) <= MAX_BYTES
    require(small, f"a file is past the limit of {MAX_BYTES:,} bytes", PastLimit)
    document = Fields(parse(text), "the certificate")
    document.choice("format", FORMAT)
    version = document.take("version")
    known = type(version) is int and version == VERSION
    require(known, f"this checker knows only version {VERSION} of the format", Rejected)
    claim = Fields(document.take("claim"), "the claim", data)
    document.finish()
    kind = claim.take("kind")
    if not isinstance(kind, str) or kind not in KINDS:
        raise Rejected(f"this checker knows no claim of the kind {quote(kind)}")
    with allowance(len(text) + len(data or b"")):
        words = KINDS[kind](claim)
    outcome = "" if passes(claim.given) else ", and it is that the deployment DOES NOT PASS"
    exact = [line for line in words if not line.startswith(LABELS)]
    plain = for_reviewer(claim.given, words, data is not None)
    return claim.given, [f"The claim is true{outcome}.", *plain, *exact]


def for_reviewer(claim: dict[str, Any], words: list[str], has_data: bool) -> list[str]:
    """A kind that says nothing of what it leaves unproved rests on its assumption alone."""
    lines = [line for line in words if line.startswith((PROVED, FOUND))]
    unproved = [line for line in words if line.startswith(UNPROVED)]
    unproved = unproved or [f"{UNPROVED}{ASSUMED[claim['assumption']]}."]
    advice = "check that these are the figures that you rely on."
    if "verdict" in claim or "groups" in claim:
        advice = "compare these figures with what ships, and ask for evidence of the rest."
        if has_data:
            unproved.append(f"{UNPROVED}that the data file is a true and complete record.")
    if not passes(claim):
        unproved, advice = [], "do not sign it off. Ask its owner for the full report."
    return [*lines, *unproved, TO_DO + advice]


def passes(claim: dict[str, Any]) -> bool:
    """Whether a true claim has no invalid threshold in it."""
    return all(part.get("verdict") != "invalid" for part in (claim, *claim.get("groups", ())))


def read(path: str | Path) -> bytes:
    """A file's bytes. Reading stops just past the limit, so an endless file is refused too."""
    try:
        with Path(path).open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise Rejected(f"cannot read {str(path)!a}: {error.strerror}") from None


def main(paths: list[str]) -> int:
    try:
        usable = len(paths) in (1, 2) and not paths[0].startswith("-")
        require(usable, "usage: python -I -S checker.py CERTIFICATE [DATA]", Rejected)
        try:
            claim, words = check(*map(read, paths))
            status = 0 if passes(claim) else DOES_NOT_PASS
        except FalseClaim as error:
            status, words = error.status, [f"The claim is false: {error}.", IF_FALSE]
        plain = 1 + sum(line.startswith(LABELS) for line in words)
        exact = ["", "The exact statement:", *words[plain:]] if words[plain:] else []
        print(*words[:plain], *exact, sep="\n", flush=True)
    except Exception as error:  # Python's own status for a crash, 1, would call the claim false.
        cause = "out of memory" if isinstance(error, MemoryError) else error
        print(f"Not checked: {cause}.", file=sys.stderr)
        return Rejected.status
    return status


if __name__ == "__main__":
    if hasattr(signal, "SIGPIPE"):  # A traceback would exit with 1, as if the claim were false.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(main(sys.argv[1:]))
