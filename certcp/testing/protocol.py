"""Probes and replies as JSON, for code in any language."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from certcp.errors import InputError, brief
from certcp.testing.callers import Caller, NoAnswer
from certcp.testing.engine import probes_of
from certcp.testing.model import Check, Probe
from certcp.testing.options import Options
from certcp.testing.values import to_json


def request(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments under an id made from them, so that no answer fits another probe."""
    values = to_json(arguments)
    return {"id": "q" + hashlib.sha256(json.dumps(values).encode()).hexdigest()[:12], **values}


def read_reply(reply: Any) -> Any:
    """The answer in ``{"answer": ...}``, or a bare value. An error or null is a refusal."""
    if isinstance(reply, dict):
        if reply.get("error") is not None:
            raise NoAnswer("refused", f"replied with the error: {reply['error']}")
        if not reply.keys() & {"answer", "error"}:
            raise InputError(f'the reply {brief(reply)} has neither "answer" nor "error"')
        reply = reply.get("answer")
    if reply is None:
        raise NoAnswer("refused", "replied null")
    return reply


def _requests(check: Check[Any, Any], options: Options) -> Iterator[tuple[dict[str, Any], Probe]]:
    if not check.one_call:
        raise InputError(f"{check.name} has no test vectors; check a function or a --command")
    return ((request(probe.arguments), probe) for probe in probes_of(check, options))


def _other_answers(probe: Probe) -> list[Any]:
    return [x for place, x in enumerate(probe.right) if place and x not in probe.right[:place]]


def vectors(check: Check[Any, Any], options: Options) -> dict[str, Any]:
    """Every probe of a check, with its right answers."""
    listed = {
        asked["id"]: {
            **asked,
            "expected": to_json(probe.expected),
            "also_right": to_json(_other_answers(probe)),
            "may_refuse": probe.may_refuse,
        }
        for asked, probe in _requests(check, options)
    }
    return {
        "check": check.name,
        "contract": check.contract,
        "options": to_json(asdict(options)),
        "vectors": list(listed.values()),
    }


class RecordedCaller(Caller):
    """Replies that were written down beforehand, by the ids of the vectors."""

    live = False

    def __init__(
        self, subject: str, replies: Mapping[str, Any], check: Check[Any, Any], options: Options
    ) -> None:
        super().__init__()
        self.subject, self._replies = subject, replies
        wanted = dict.fromkeys(asked["id"] for asked, _ in _requests(check, options))
        remedy = "give `certcp check` the check and the options that `certcp vectors` had"
        if missing := [name for name in wanted if name not in replies]:
            raise InputError(
                f"{subject} has no answer to {len(missing)} of {len(wanted)} vectors, such as "
                f"{missing[0]}; answer each one, and {remedy}"
            )
        if unused := len(replies) - len(wanted):
            self.notes["unused"] = (
                f"{unused} answers are to other vectors, and are not judged; {remedy}."
            )

    def call(self, arguments: dict[str, Any], timeout: float) -> Any:
        return read_reply(self._replies[request(arguments)["id"]])
