"""Recorded runs of a project's check, and what they still prove."""

from __future__ import annotations

from memory_harness import files, text
from memory_harness.errors import Fault
from memory_harness.state.record import Record
from memory_harness.state.tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.project import Project
    from memory_harness.store import Store

KEPT = 20


class Run(Record):
    def __init__(self) -> None:
        self.id = ""
        self.time = ""
        self.epoch = 0.0
        self.command = ""
        self.seconds = 0.0
        self.exit_code = 1
        self.timed_out = False
        self.log = ""
        self.fingerprint = ""
        self.tree = Tree()

    @staticmethod
    def latest(store: Store) -> Run | None:
        names = [name for name in store.names("runs") if name.endswith(".json")]
        stored = store.read(f"runs/{names[-1]}") if names else {}
        run = Run().restore(stored)
        run.tree.restore(stored.get("tree"))
        return run if stored else None

    def save(self, store: Store, output: str) -> None:
        files.replace(store.writable(f"runs/{self.id}.log"), output.encode("utf-8", "replace"))
        store.write(f"runs/{self.id}.json", self.stored() | {"tree": self.tree.stored()})
        for name in store.names("runs")[: -2 * KEPT]:
            files.remove(store.path(f"runs/{name}"))

    def code_changed(self, project: Project, now: Tree) -> bool | None:
        """None if git cannot tell. Committing the code that was checked is no change."""
        if project.repository is None or not (self.tree.time and now.time):
            return None
        try:
            return bool(project.work_among(list(now.changes_since(self.tree, project.repository))))
        except Fault:
            return None

    def summary(self, project: Project, now: Tree) -> dict[str, Any]:
        facts = {"time": self.time, "command": self.command, "exit_code": self.exit_code}
        return facts | {"code_changed": self.code_changed(project, now)}

    def describe(self, project: Project, now: Tree) -> str:
        failure = "timed out" if self.timed_out else f"failed (exit {self.exit_code})"
        result = f"{failure}, log in {self.log}," if self.exit_code else "passed"
        since = {True: "; code has changed since", False: "; code is unchanged since", None: ""}
        changed = since[self.code_changed(project, now)]
        return f"`{text.clip(self.command, 120)}` {result} {text.age(self.epoch)}{changed}."
