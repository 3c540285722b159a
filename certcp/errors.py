"""The errors that certcp raises. A failed audit is a result, not an error."""

import reprlib

__all__ = ["CertcpError", "CertificateError", "InputError", "LimitError", "brief"]


class CertcpError(Exception):
    """Base of every error that certcp raises on purpose."""


class InputError(CertcpError, ValueError):
    """An argument or a file cannot mean what is asked of it."""


class LimitError(CertcpError):
    """The question is well posed but lies past a stated limit."""


class CertificateError(CertcpError):
    """A certificate is malformed, or its claim is false."""


def brief(value: object) -> str:
    """Quote a user's value on one short line, however large it is."""
    try:
        text = reprlib.repr(value) if isinstance(value, str) else str(value)
    except ValueError:  # Python refuses to print integers of more than 4,300 digits.
        return "<a number of thousands of digits>"
    text = " ".join(text.splitlines())
    return text if len(text) <= 60 else f"{text[:28]}...{text[-28:]}"
