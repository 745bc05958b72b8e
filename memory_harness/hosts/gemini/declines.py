"""The commands that the user, or a policy, kept Gemini CLI from running. No hook is told."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from memory_harness.hosts.transcripts import Transcript
from memory_harness.text.fastjson import table, tables, text


def _refused(rows: Iterable[dict[str, Any]], refusals: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each call's id and command."""
    found = []
    for row in rows:
        for call in tables(row.get("toolCalls")):
            is_shell = call.get("name") == "run_shell_command"
            if is_shell and any(error.startswith(refusals) for error in _errors(call)):
                found.append((text(call.get("id")), text(table(call.get("args")).get("command"))))
    return found


def _errors(call: dict[str, Any]) -> list[str]:
    answers = [table(part.get("functionResponse")) for part in tables(call.get("result"))]
    return [text(table(answer.get("response")).get("error")) for answer in answers]


def in_rows(rows: list[dict[str, Any]], transcript: str, refusals: tuple[str, ...]) -> list[str]:
    """A message is written again, whole, whenever a part changes. Only its first writing counts."""
    new = _refused(rows, refusals)
    if not new:
        return []
    ever = _refused(Transcript(transcript).rows(*map(str.encode, refusals)), refusals)
    first_seen = (call for call in dict.fromkeys(new) if new.count(call) == ever.count(call))
    return [command for _, command in first_seen if command]
