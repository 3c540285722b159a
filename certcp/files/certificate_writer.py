"""Write a certificate to a file."""

from certcp.certificates.documents import Certificate, to_bytes
from certcp.files.output import FilePath, write_bytes


def write_certificate(certificate: Certificate, path: FilePath) -> None:
    """Write the certificate; an existing file stays whole if anything fails."""
    write_bytes(path, to_bytes(certificate))
