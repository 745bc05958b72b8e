"""The hooks of a host that loads a script: one file of our own in each scope."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.condition import REPAIR, Condition
from memory_harness.hosts.installer import MARK
from memory_harness.messages import host_messages
from memory_harness.system import files

State = Literal["absent", "foreign", "edited", "outdated", "current"]

FILE = "memory-harness.js"
_SEAL = "\n// Shipped by Memory Harness; an edited copy is left alone. "


class Script(NamedTuple):
    host: str
    sources: tuple[Path, ...]  # The host's parts of the script, which follow bridge.js.
    event_names: Mapping[str, str]  # The host's name for each hook's event, in a session's order.
    edit_tools: tuple[str, ...]

    @property
    def events(self) -> list[tuple[str, str]]:
        return list(self.event_names.items())

    def open(self, path: Path) -> ScriptFile:
        return ScriptFile(path, self)

    def text(self) -> str:
        setup = {
            "host": self.host,
            "folder": MARK,
            "editTools": self.edit_tools,
            "noticeShown": host_messages.NOTICE_SHOWN,
            "serviceIsOff": host_messages.SERVICE_IS_OFF,
            "seconds": {hook: installer.seconds(hook) for hook in self.event_names},
        }
        bridge = Path(__file__).with_name("bridge.js").read_text(encoding="utf-8")
        bridge = bridge.replace("SETUP = {}", f"SETUP = {json.dumps(setup, indent=2)}")
        parts = [source.read_text(encoding="utf-8") for source in self.sources]
        return _sealed("\n".join([bridge, *parts]))


def _sealed(body: str) -> str:
    return f"{body}{_SEAL}{files.digest(body)}\n"


def _state_on_disk(path: Path, script: Script) -> State:
    try:
        data = files.read(str(path)) or b""
    except (OSError, Fault):
        data = b""
    content = data.decode("utf-8", "replace").replace("\r\n", "\n")  # git may convert them.
    if MARK not in content:
        return "foreign" if os.path.lexists(path) else "absent"
    if content != _sealed(content.rpartition(_SEAL)[0]):
        return "edited"
    return "current" if content == script.text() else "outdated"


class ScriptFile:
    """A `HookFile` that is ours as a whole, unless the user has edited it."""

    def __init__(self, path: Path, script: Script) -> None:
        self.path = path
        self._script = script
        self._saved_state = _state_on_disk(path, script)
        self._state = self._saved_state

    @property
    def installed(self) -> bool:
        return self._state in ("edited", "outdated", "current")

    @property
    def is_outdated(self) -> bool:
        return self._state == "outdated"

    @property
    def has_old_commands(self) -> bool:
        return False  # The script starts the hooks itself, and only one copy of it acts.

    @property
    def changed(self) -> bool:
        return self._state != self._saved_state

    def install(self) -> list[str]:
        if self._state == "foreign":
            raise Fault(f"{self.path} is not ours, or cannot be read. Move it, then install again.")
        if self._state == "edited":
            return [
                "That file has been edited, so it stays. For ours, delete it and install again."
            ]
        self._state = "current"
        return []

    def uninstall(self) -> list[str]:
        if self._state == "edited":
            return [f"Kept {self.path}, which has been edited. Delete it to remove the hooks."]
        if self.installed:
            self._state = "absent"
        return []

    def save(self) -> None:
        if not self.changed:
            return
        if self._state == "current":
            files.rewrite(str(self.path), self._script.text().encode())
        else:
            self.path.unlink()

    def condition(self) -> Condition:
        if self._state == "edited":
            host = self._script.host
            fix = f"For ours, delete it and run `memory-harness install --host {host}`."
            return Condition("warning", f"{self.path} has been edited, so it is not updated", fix)
        if self.is_outdated:
            return Condition("warning", f"{self.path} is from another release", REPAIR)
        return Condition("ok", f"{len(self._script.event_names)} hooks in {self.path}")
