"""Output files are written whole or not at all."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from certcp.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]


def check_apart(outputs: Sequence[str | None], inputs: Sequence[str | None] = ()) -> None:
    """Refuse to write a result over the data that it came from, or over another result."""
    used = {_identity(path) for path in inputs if path}
    for output in filter(None, outputs):
        if output == "-" or _identity(output) in used:
            name = "standard output" if output == "-" else repr(output)
            raise InputError(
                f"{name} is already used by this command; give each output a file of its own"
            )
        used.add(_identity(output))


def _identity(path: str) -> object:
    """The same for every name of one file, in any letter case that the disk allows."""
    try:
        status = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def scores_beside(certificate: str) -> str:
    """Where the scores of an audit's certificate go."""
    return f"{certificate.removesuffix('.json')}.scores.csv"


def write_bytes(path: FilePath, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Write to a new file beside `path`, which takes its place only if all went well."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # A pipe or device cannot be swapped.
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".certcp-{os.urandom(8).hex()}.part")
        if target.exists():
            target.open("ab").close()  # Swapping would get round a read-only file.
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"cannot write {os.fspath(path)!r}: {error.strerror or error}; choose another path"
        ) from None
