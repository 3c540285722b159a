"""Write a certificate to a file."""

from certcp.certificates.documents import Certificate, to_bytes
from certcp.files.output import FilePath, replacing


def write_certificate(certificate: Certificate, path: FilePath) -> None:
    """Write the certificate; an existing file stays whole if anything fails."""
    with replacing(path) as stream:
        stream.write(to_bytes(certificate))
