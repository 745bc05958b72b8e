"""Reading what the hosts' payloads have in common. Every hook loads this module."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.events import Call, Event
from memory_harness.system import files, platform
from memory_harness.text.fastjson import load_object, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import CallKind, Host

BEFORE_A_CALL = ("pre-tool", "pre-call")  # The first is for edits, and the second for the rest.
_SHELL = "Bash"  # By this name, a rule means any host's shell.
_LONGEST_NAME = 200


class Tools:
    """A host's names for its tools and their arguments. The first argument that is set counts."""

    def __init__(
        self,
        kinds: dict[str, CallKind],
        *,
        path: tuple[str, ...] = (),
        added: tuple[str, ...] = (),
        removed: tuple[str, ...] = (),
        folder: tuple[str, ...] = (),
        expands_home: bool = False,
    ) -> None:
        self.kinds = kinds
        self.path = path
        self.added = added
        self.removed = removed
        self.folder = folder
        self.expands_home = expands_home  # The tools take `~` for the home folder.

    def call(self, name: str, given: dict[str, Any], cwd: str, *, is_external: bool) -> Call:
        """The call, without its result. `is_external` decides the kind of an unlisted tool."""
        call = Call(self.kinds.get(name, "external" if is_external else "other"))
        call.tools = [name]
        if path := usable_path(first_text(given, self.path)):
            call.paths = [os.path.join(cwd, platform.expand(path) if self.expands_home else path)]
        if call.kind == "shell":
            call.command = text(given.get("command"))
            call.folder = usable_path(first_text(given, self.folder))
            if name != _SHELL:
                call.tools.append(_SHELL)
        call.added = first_text(given, self.added)
        call.removed = first_text(given, self.removed)
        call.request = request_of(name, given)
        return call


def mcp_name(server: str, tool: str) -> str:
    """The spelling by which a rule names an MCP tool on every host."""
    return f"mcp__{server}__{tool}"


def mcp_names(name: str, separator: str) -> list[str]:
    """Each way to read SERVER, separator, TOOL, as either part may hold the separator too."""
    places = (at for at, letter in enumerate(name[:_LONGEST_NAME]) if letter == separator)
    return [mcp_name(name[:at], name[at + 1 :]) for at in places]


def first_text(given: dict[str, Any], keys: tuple[str, ...]) -> str:
    for key in keys:
        if given.get(key):
            return text(given[key])
    return ""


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


def event_between_hooks(host: Host, session: str, cwd: str, transcript: str) -> Event:
    """An event that no hook fired, for asking the host what a transcript has gained."""
    event = Event(host, "journal", session, cwd)
    event.transcript = transcript
    return event


def usable_path(value: object) -> str:
    path = text(value)
    try:
        has_null = b"\0" in os.fsencode(path)
    except UnicodeError:
        return ""
    return "" if has_null or len(path) >= 4096 else path


def flatten(value: object, depth: int = 0) -> str:
    """The text in a tool's result, without the images, whose size says nothing about tokens."""
    if isinstance(value, dict) and value.get("type") not in ("image", "document"):
        value = list(value.values())
    if isinstance(value, list) and depth < 6:
        return "\n".join(flatten(item, depth + 1) for item in value)
    return text(value)


def request_of(name: str, given: dict[str, Any]) -> str:
    """What makes two calls the same. The model words a call's description anew each time."""
    values = [value for key, value in given.items() if key != "description"]
    return f"{name} {values}"


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def read_settings(path: str, *, comments: bool = False) -> dict[str, Any]:
    """A settings file as its host sees it: one that cannot be parsed sets nothing."""
    try:
        data = files.read(path) or b""
    except (OSError, Fault):
        return {}
    if comments:
        from memory_harness.text import jsonc  # A quiet step reads no such file.

        data = jsonc.blanked(data.decode("utf-8", "replace")).encode()
    return load_object(data) or {}
