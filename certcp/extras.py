"""Optional dependencies, and the message when one is missing."""

from importlib.util import find_spec

from certcp.errors import CertcpError


def require(extra: str, *modules: str) -> None:
    """Raise an error that says how to install the extra, unless all these modules are there."""
    for module in modules:
        if find_spec(module) is None:
            raise CertcpError(
                f'this needs {module}; run pip install ".[{extra}]" in the certcp folder'
            )
