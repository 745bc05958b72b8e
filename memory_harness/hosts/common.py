"""What the hosts' hook protocols and transcripts have in common."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.events import Call, Event, Heard
from memory_harness.system import files, platform
from memory_harness.text import fastjson, jsonc
from memory_harness.text.fastjson import table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from memory_harness.events import Bookmark, Host

MAX_LOOK_BACK = 16 * 1024 * 1024
_CHUNK = 32 * 1024
_PATH_LINES = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_ESCAPES = "(Below, an HTML-escaped angle bracket stands for the plain character.)\n"


def event_from(host: Host, kind: str, payload: dict[str, Any]) -> Event | None:
    session = text(payload.get("session_id"))
    if not session:
        return None
    event = Event(host, kind, session, usable_path(payload.get("cwd")))
    event.transcript = usable_path(payload.get("transcript_path"))
    event.source = text(payload.get("source") or payload.get("trigger") or payload.get("reason"))
    event.prompt = text(payload.get("prompt"))
    event.model = text(payload.get("model"))[:100]
    event.subagent = bool(payload.get("agent_id"))
    event.subagent_id = str(payload.get("agent_id") or "")[:100]
    event.planning = payload.get("permission_mode") == "plan"
    return event


def between_hooks(host: Host, session: str, cwd: str, transcript: str) -> Event:
    """An event that no hook fired, for asking the host what a transcript has gained."""
    event = Event(host, "journal", session, cwd)
    event.transcript = transcript
    return event


def without_blocks(prompt: str, tags: tuple[str, ...]) -> str:
    """Less the blocks that a host puts before or after a prompt. Within it, a tag is quoted."""
    before = None
    prompt = prompt.strip()
    while prompt != before:
        before = prompt
        for tag in tags:
            if prompt.startswith((f"<{tag}>", f"<{tag} ")) and f"</{tag}>" in prompt:
                prompt = prompt.partition(f"</{tag}>")[2].strip()
            elif prompt.endswith(f"</{tag}>") and f"\n<{tag}>" in prompt:
                prompt = prompt.rpartition(f"\n<{tag}>")[0].strip()
    return prompt


def without_quoted_files(prompt: str) -> str:
    """Gemini CLI and Qwen Code put the files that `@` names after the words."""
    return prompt.partition("--- Content from referenced files ---")[0].strip()


def reworded(typed: str, sent: str, turn_id: str) -> list[Heard]:
    """Another hook may change a prompt after ours. If it only adds, the user's words stand."""
    if typed.strip() in sent:
        return []
    return [Heard("reworded", sent, turn_id) if sent.strip() else Heard("rewound", "", turn_id)]


def todo_list(items: object, key: str) -> list[Heard]:
    """A whole list of items with a status, each with its words under `key`."""
    waiting = (i for i in tables(items) if i.get("status") not in ("completed", "cancelled"))
    lines = (" ".join(text(item.get(key)).split()) for item in waiting)
    return [Heard("todos", "\n".join(lines))] if isinstance(items, list) else []


def patch_edits(patch: str, cwd: str) -> list[Call]:
    """One edit for each file in a patch, which has no other record of its paths."""
    found: list[tuple[Call, list[str], list[str]]] = []
    for line in patch.split("\n"):
        # The client trims a header's line; in a hunk, a leading space marks context.
        header = line.strip()
        if header.startswith(_PATH_LINES):
            if not (found and header.startswith("*** Move")):
                found.append((Call("edit"), [], []))
            found[-1][0].paths.append(os.path.join(cwd, usable_path(header.partition(": ")[2])))
        elif found and line[:1] in ("+", "-"):
            _, added, removed = found[-1]
            (added if line[0] == "+" else removed).append(line[1:])
    for call, added, removed in found:
        call.added = "\n".join(added)
        call.removed = "\n".join(removed)
    return [call for call, _, _ in found]


def usable_path(value: object) -> str:
    path = text(value)
    try:
        return path if b"\0" not in os.fsencode(path) and len(path) < 4096 else ""
    except UnicodeError:
        return ""


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def is_uuid(word: str) -> bool:
    is_hexadecimal = not word.lower().strip("0123456789abcdef-")
    return is_hexadecimal and [len(part) for part in word.split("-")] == [8, 4, 4, 4, 12]


def flatten(value: object, depth: int = 0) -> str:
    """The text in a tool's result, less the images, whose size says nothing about tokens."""
    if isinstance(value, dict) and value.get("type") not in ("image", "document"):
        value = list(value.values())
    if isinstance(value, list) and depth < 6:
        return "\n".join(flatten(item, depth + 1) for item in value)
    return text(value)


def as_object(result: object) -> dict[str, Any]:
    """The JSON object in a tool's result, which may have come as text, or wrapped in some."""
    inside = "".join(text(result).partition("{")[1:])
    return table(result) or fastjson.load_object(inside.encode("utf-8", "replace")) or {}


def request_of(name: str, given: dict[str, Any]) -> str:
    """What makes two calls the same. The model words a call's description anew each time."""
    return f"{name} {[v for k, v in given.items() if k != 'description']}"


def context_reply(event_name: str, context: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": context}}


def to_be_escaped(context: str) -> str:
    """For a host that escapes angle brackets, which a model could take for part of a command."""
    return _ESCAPES * ("<" in context or ">" in context) + context


def permission_reply(event_name: str, decision: str, reason: str) -> dict[str, Any]:
    fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event_name, **fields}}


def encode(fields: dict[str, Any], notices: list[str]) -> str:
    if notices:
        fields["systemMessage"] = "\n".join(notices)
    return fastjson.dumps(fields) if fields else ""


def read_settings(path: str, *, comments: bool = False) -> dict[str, Any]:
    """As the host sees the file: one that it cannot parse sets nothing."""
    try:
        data = files.read(path) or b""
    except (OSError, Fault):
        return {}
    bare = jsonc.blanked(data.decode("utf-8", "replace")).encode() if comments else data
    return fastjson.load_object(bare) or {}


def first_rows(path: str, cue: bytes, end: int = MAX_LOOK_BACK) -> Iterator[dict[str, Any]]:
    """The rows of a JSON Lines file that hold the cue, oldest first, up to the byte `end`."""
    try:
        descriptor = platform.open_regular(path)
    except OSError:
        return
    with open(descriptor, "rb") as file:
        left = end
        while line := file.readline(left):
            left -= len(line)
            if cue in line and (row := fastjson.load_object(line)):
                yield row


def rows_since(bookmark: Bookmark, *cues: bytes) -> list[dict[str, Any]]:
    """Oldest first. None at a first reading, which would take in a resumed session's history."""
    if bookmark.position == 0:
        return []
    return list(Transcript(bookmark.transcript, bookmark.position).rows(*cues))[::-1]


def time_of(row: dict[str, Any]) -> float:
    """0 if it has no timestamp."""
    import datetime  # Only a step that has changed a file asks.

    try:
        return datetime.datetime.fromisoformat(text(row.get("timestamp"))).timestamp()
    except ValueError:
        return 0.0


def follows_prompt_with(bookmark: Bookmark, *cues: bytes) -> bool:
    """Whether the last event was a prompt, and a row since then holds a cue."""
    rows = Transcript(bookmark.transcript, bookmark.position).rows(*cues)
    return bookmark.after_prompt and any(rows)


def was_cut_short(bookmark: Bookmark) -> bool:
    """Then it is read from its beginning, and old rows would pass for new."""
    try:
        return os.path.getsize(bookmark.transcript) < bookmark.position
    except OSError:
        return False


def first_row(path: str) -> dict[str, Any]:
    return next(first_rows(path, b""), {})


class Transcript:
    """The rows that a JSON Lines file has gained since `position`, newest first."""

    def __init__(self, path: str, position: int) -> None:
        self.path = path
        self.position = position

    def rows(self, *cues: bytes) -> Iterator[dict[str, Any]]:
        """Only rows that hold a cue are parsed: others can be megabytes long."""
        try:
            descriptor = platform.open_regular(self.path)
        except OSError:
            return
        try:
            for line in self._lines(descriptor):
                if any(cue in line for cue in cues) and (row := fastjson.load_object(line)):
                    yield row
        finally:
            os.close(descriptor)

    def _lines(self, descriptor: int) -> Iterator[bytes]:
        size = end = os.fstat(descriptor).st_size
        floor = max(self.position if self.position <= size else 0, size - MAX_LOOK_BACK)
        self.position = floor
        newest = True
        while end > floor:
            start = self._line_start(descriptor, floor, end)
            line = platform.read_at(descriptor, start, end)
            if newest:
                # A last line without its newline is still being written: read it again next time.
                self.position = end if line.endswith(b"\n") else start
                newest = False
            yield line
            end = start

    @staticmethod
    def _line_start(descriptor: int, floor: int, end: int) -> int:
        end -= 1
        while end > floor:
            start = max(floor, end - _CHUNK)
            newline = platform.read_at(descriptor, start, end).rfind(b"\n")
            if newline >= 0:
                return start + newline + 1
            end = start
        return floor
