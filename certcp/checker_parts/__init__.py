"""The checker, in parts that need only the standard library. `certcp checker` joins them.

To add a kind of claim:

1. In the guarantee's `claims.py`, work out the answer and return `issue(kind, assumption, ...)`.
2. In a new module here, write a function and enter it in `KINDS`. It reads its fields, calls
   `claim.terms` or `claim.finish`, and establishes the claim with `require`. It returns a plain
   line that starts with `PROVED`, and exact words that show every field which the others do not
   fix. A long loop calls `spend` first.
3. Run `certcp checker -o certcp/checker.py` and `python -m tests.certificates.digests`.
4. In tests/certificates, add it to `examples.py`, the fixtures, `second_reader.py`,
   `second_checker.py` and `variants.py`. Specify it in docs/certificate-format.md, and say what it
   confirms in `certificates/scope.py`. `--coq` refuses it until it is taught it.
"""
