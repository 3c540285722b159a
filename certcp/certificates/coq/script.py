"""What every kind of claim needs on its way into Claim.v."""

from certcp.certificates.coq import terms
from certcp.certificates.coq.effort import Effort
from certcp.checker import Fields


class Script:
    """The body of Claim.v, and each thing that the certificate says and the theorems do not."""

    def __init__(self) -> None:
        self.paragraphs: list[str] = []
        self.not_proved: dict[str, None] = {}
        self.effort = Effort()

    def define(self, name: str, type_: str, term: str) -> str:
        self.paragraphs.append(f"Definition {name} : {type_} :=\n  {term}.")
        return name

    def state(self, name: str, statement: str, words: str, proof: str = "run_the_checker") -> None:
        """The Makefile prints the two lines that begin with `Theorem`."""
        comment = terms.wrapped(f"(** {words} *)", "    ")
        self.paragraphs.append(f"{comment}\nTheorem {name} :\n  {statement}.\nProof. {proof}. Qed.")

    def leave_out(self, words: str) -> None:
        self.not_proved[words] = None


class Promise:
    """A claim's levels. Groups share delta equally."""

    def __init__(self, fields: Fields, shares: int = 1) -> None:
        self.alpha = fields.level("alpha")
        self.delta = fields.level("delta") if "delta" in fields.left else None
        self.term = terms.levels(self.alpha, self.delta, shares)
        self.words = (
            "covers a new score with probability at least 1 - alpha, under every exchangeable law"
            if self.delta is None
            else "covers at least 1 - alpha of new scores for all but a share delta of calibration "
            "sets, under every i.i.d. law"
        )

    def charge(self, script: Script, sizes: list[int]) -> None:
        script.effort.read(len(sizes))
        for n in sizes:
            script.effort.compare(n, self.alpha, self.delta)


def finish(claim: Fields, iid: bool, accept_rule: str = "score <= threshold") -> None:
    claim.choice("accept_rule", accept_rule)
    claim.choice("assumption", "i.i.d." if iid else "exchangeable")
    claim.finish()
