"""A certificate as a folder in which Coq proves its claim. The library is proofs/coq."""
