"""What Codex's transcript says of a command, as of 0.177.3. A step that ran one reads this."""

from __future__ import annotations

from memory_harness.hosts.transcripts import Transcript
from memory_harness.text.fastjson import load_object, table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_MOST_LINES = 50  # A row that is not there must not cost a reading of the whole file.


def _recent(transcript: str, call_id: str) -> Iterator[dict[str, Any]]:
    cue = call_id.encode("utf-8", "replace")
    for _, line in zip(range(_MOST_LINES), Transcript(transcript).lines(), strict=False):
        if cue in line and (row := load_object(line)):
            yield row


def _item(row: dict[str, Any]) -> dict[str, Any]:
    return table(table(row.get("payload")).get("item"))


def is_ending(row: dict[str, Any], call_id: str) -> bool:
    item = _item(row)
    return (item.get("type"), item.get("id")) == ("CommandExecution", call_id)


def ending(transcript: str, call_id: str) -> dict[str, Any]:
    """Empty if it is not written yet, or the session is not saved."""
    return next((row for row in _recent(transcript, call_id) if is_ending(row, call_id)), {})


def exit_code(ending: dict[str, Any]) -> int | None:
    code = _item(ending).get("exit_code")
    return code if isinstance(code, int) else None


def folder(transcript: str, call_id: str) -> str:
    """A command that the model calls from JavaScript has no row until it ends."""
    for row in _recent(transcript, call_id):
        payload = table(row.get("payload"))
        if (payload.get("type"), payload.get("call_id")) == ("function_call", call_id):
            arguments = load_object(text(payload.get("arguments")).encode("utf-8", "replace"))
            return text(table(arguments).get("workdir"))
    return ""
