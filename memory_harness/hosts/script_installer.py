"""The installer of a host that loads a script: one file of our own in each scope."""

from __future__ import annotations

import contextlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.client import Client
from memory_harness.hosts.installer import MARK, REPAIR, Condition, Plan, Probe
from memory_harness.system import files, platform

State = Literal["absent", "foreign", "edited", "outdated", "current"]

FILE = "memory-harness.js"
_SEAL = "\n// Shipped by Memory Harness; an edited copy is left alone. "
_OURS = ("edited", "outdated", "current")


def _sealed(body: str) -> str:
    return f"{body}{_SEAL}{files.digest(body)}\n"


class ScriptInstaller(ABC):
    name: str
    title: str
    client: Client
    source: Path  # The host's half of the script, which follows bridge.js.
    events: dict[str, str]  # The host's name for each hook's event, in a session's order.
    edit_tools: tuple[str, ...]
    instruction_files: tuple[str, ...]  # In the host's order of preference.
    uncommitted_scope = "project"
    handoff_rule = ""
    project_advice: tuple[str, ...] = ()

    @abstractmethod
    def scripts(self, root: Path) -> dict[str, Path]:
        """Our file in each scope that the host has."""

    @abstractmethod
    def obstacles(self, root: Path, scopes: list[str]) -> Iterator[Condition]:
        """What keeps the host from loading any of the installed scopes' scripts."""

    def instructions(self, root: Path) -> str:
        return next((n for n in self.instruction_files if (root / n).exists()), "AGENTS.md")

    def skills(self, root: Path, scope: str) -> Path:
        return installer.shared_skills(root, scope)

    def script(self) -> str:
        setup = {
            "host": self.name,
            "folder": MARK,
            "editTools": self.edit_tools,
            "seconds": {hook: installer.seconds(hook) for hook in self.events},
        }
        bridge = Path(__file__).with_name("bridge.js").read_text(encoding="utf-8")
        bridge = bridge.replace("SETUP = {}", f"SETUP = {json.dumps(setup, indent=2)}")
        return _sealed(f"{bridge}\n{self.source.read_text(encoding='utf-8')}")

    def _path(self, root: Path, scope: str) -> Path:
        paths = self.scripts(root)
        if scope not in paths:
            raise Fault(f"{self.title} has no {scope} scope. Use --scope {' or '.join(paths)}.")
        return paths[scope]

    def _state(self, path: Path) -> State:
        try:
            data = files.read(str(path)) or b""
        except (OSError, Fault):
            data = b""
        content = data.decode("utf-8", "replace").replace("\r\n", "\n")  # git may convert them.
        if MARK not in content:
            return "foreign" if os.path.lexists(path) else "absent"
        if content != _sealed(content.rpartition(_SEAL)[0]):
            return "edited"
        return "current" if content == self.script() else "outdated"

    def scopes_installed(self, root: Path) -> list[str]:
        return [scope for scope, path in self.scripts(root).items() if self._state(path) in _OURS]

    def has_plugin(self, root: Path) -> bool:
        return False

    def install(self, root: Path, scope: str, *, status_line: bool = False) -> Plan:
        path = self._path(root, scope)
        state = self._state(path)
        if status_line:
            raise Fault(f"{self.title} has no status line command. Leave out --statusline.")
        if state == "foreign":
            raise Fault(f"{path} is not ours, or cannot be read. Move it, then install again.")
        changes = state in ("absent", "outdated")

        def apply() -> list[str]:
            if changes:
                files.rewrite(str(path), self.script().encode())
            return []

        return Plan(path, changes, apply, list(self._explain(root, scope, state)))

    def _explain(self, root: Path, scope: str, state: State) -> Iterator[str]:
        if state == "edited":
            yield "That file has been edited, so it stays. For ours, delete it and install again."
        if elsewhere := [other for other in self.scopes_installed(root) if other != scope]:
            yield f"The hooks are also in {elsewhere[0]} scope. Nothing fires twice."
        if scope == "user":
            yield "The hooks act in each project where you have run `memory-harness init`."
        elif not elsewhere:
            yield from self.project_advice
        client, _ = self.client.examine()
        if client and client.level != "ok":
            yield f"Warning: {client.detail}. {client.fix}"

    def uninstall(self, root: Path, scope: str) -> Plan:
        path = self._path(root, scope)
        state = self._state(path)
        if state not in ("outdated", "current"):
            kept = f"Kept {path}, which has been edited. Delete it to remove the hooks."
            return Plan(path, False, list, [kept] * (state == "edited"))

        def apply() -> list[str]:
            path.unlink()
            with contextlib.suppress(OSError):  # At the first folder that holds anything else.
                for folder in path.parents:
                    if folder in (root, Path(platform.home())):
                        break
                    folder.rmdir()
            return []

        return Plan(path, True, apply)

    def repair(self, root: Path, scopes: Sequence[str]) -> None:
        for scope, path in self.scripts(root).items():
            if scope in scopes and self._state(path) == "outdated":
                files.rewrite(str(path), self.script().encode())

    def check(self, root: Path) -> list[Condition]:
        scopes = self.scopes_installed(root)
        if not scopes:
            return []
        found = [self._condition(self._path(root, scope)) for scope in scopes]
        client, _ = self.client.examine()
        return [*found, *self.obstacles(root, scopes), *([client] if client else [])]

    def _condition(self, path: Path) -> Condition:
        state = self._state(path)
        if state == "edited":
            fix = f"For ours, delete it and run `memory-harness install --host {self.name}`."
            return Condition("warning", f"{path} has been edited, so it is not updated", fix)
        if state == "outdated":
            return Condition("warning", f"{path} is from another release", REPAIR)
        return Condition("ok", f"{len(self.events)} hooks in {path}")

    def probes(self, root: Path, session: str) -> list[Probe]:
        payload = {"cwd": str(root), "session_id": session}
        return [
            Probe(hook, event, installer.command(hook, self.name), payload, "systemMessage")
            for hook, event in self.events.items()
        ]
