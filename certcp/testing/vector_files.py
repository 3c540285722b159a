"""Files of answers to test vectors."""

import json
import re
from typing import Any

from certcp.errors import InputError, brief
from certcp.files.reading import read_bytes, source_name
from certcp.output import FilePath
from certcp.testing.protocol import unboxed

_VALUE = re.compile(r"\S")
_SHAPE = 'write {"id": ..., "answer": ...} or {"id": ..., "error": ...} for each vector'


def read_answers(path: FilePath) -> dict[str, Any]:
    """Replies by id, from JSON lines, a JSON array, or the vectors' own file with answers added."""
    name, replies = source_name(path), dict[str, Any]()
    for place, reply in enumerate(map(unboxed, _records(read_bytes(path), name)), 1):
        named = isinstance(reply, dict) and isinstance(reply.get("id"), str)
        if not named or not reply.keys() & {"answer", "error"}:
            raise InputError(f"{name}: entry {place} is {brief(reply)}; {_SHAPE}")
        if reply["id"] in replies:
            raise InputError(f"{name}: {brief(reply['id'])} is answered twice; keep one answer")
        replies[reply["id"]] = reply
    return replies


def _records(raw: bytes, name: str) -> list[Any]:
    decoder, values, position = json.JSONDecoder(), [], 0
    try:
        text = raw.decode(json.detect_encoding(raw))
        while start := _VALUE.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            values.append(value.get("vectors", value) if isinstance(value, dict) else value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not JSON: {error}; {_SHAPE}") from None
    return [item for value in values for item in (value if isinstance(value, list) else [value])]
