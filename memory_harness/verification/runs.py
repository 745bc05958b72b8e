"""Recorded runs of a project's tests, and what they still prove."""

from __future__ import annotations

from typing import Any

from memory_harness.errors import Fault
from memory_harness.project.locations import STATE
from memory_harness.project.project import Project
from memory_harness.project.record import Record
from memory_harness.state import kinds, store_files
from memory_harness.state.store import Store
from memory_harness.system import files
from memory_harness.text import display, redact
from memory_harness.work.tree import Tree

TIMED_OUT = 124
SEEN = "test-run.json"


class CheckRun(Record):
    def __init__(self) -> None:
        self.id = ""
        self.time = ""
        self.epoch = 0.0
        self.command = ""
        self.session = ""  # Set if an agent ran `verify`, and empty if the user did.
        self.seconds = 0.0
        self.exit_code = 1
        self.timed_out = False
        self.log = ""
        self.fingerprint = ""
        self.overtaken = False
        self.tree = Tree()

    @staticmethod
    def verified(store: Store) -> CheckRun | None:
        """The latest run that the harness made itself."""
        names = [name for name in store.names("runs") if name.endswith(".json")]
        stored = store.read(f"runs/{names[-1]}") if names else {}
        return CheckRun().restore(stored) if stored else None

    @staticmethod
    def verified_by(store: Store, session_id: str, since: float) -> list[CheckRun]:
        """The runs of `verify` in a session's shell that ended after a moment, oldest first."""
        names = [name for name in store.names("runs") if name.endswith(".json")]
        runs: list[CheckRun] = []
        for name in reversed(names):
            run = CheckRun().restore(store.read(f"runs/{name}"))
            if run.epoch + run.seconds < since:
                break
            if run.session == session_id:
                runs.insert(0, run)
        return runs

    @staticmethod
    def latest(store: Store) -> CheckRun | None:
        """The newer of the harness's own latest run and the last test run that a hook saw."""
        run = CheckRun.verified(store)
        stored = store.read(SEEN)
        if not stored:
            return run
        seen = CheckRun().restore(stored)
        return run if run and run.epoch >= seen.epoch else seen

    def seen(self, exit_code: int, tree: Tree, *, overtaken: bool) -> None:
        """The agent ran it. `overtaken`: files may have changed again before the tree was seen."""
        self.exit_code = exit_code
        self.tree = tree
        self.overtaken = overtaken

    def began(self, command: str, now: float) -> None:
        self.command = redact.redact(command)
        self.epoch = now
        self.time = display.timestamp(now)

    def started_by(self, session_id: str) -> None:
        self.session = session_id

    def ended(self, exit_code: int | None, seconds: float, tree: Tree) -> None:
        """No exit code means that it timed out."""
        self.timed_out = exit_code is None
        self.exit_code = TIMED_OUT if exit_code is None else exit_code
        self.seconds = round(seconds, 3)
        self.tree = tree
        self.fingerprint = files.digest(f"{tree.head} {sorted(tree.dirty.items())}")

    def save(self, store: Store, output: str) -> None:
        self.id = str(store_files.next_moment(store, "runs"))
        self.log = f"{STATE}/runs/{self.id}.log"
        store.write_bytes(f"runs/{self.id}.log", output.encode("utf-8", "replace"))
        store.write(f"runs/{self.id}.json", self.stored())
        store_files.trim(store, kinds.RUN, "runs")
        store_files.trim(store, kinds.RUN_LOG, "runs")

    def code_changed(self, project: Project, now: Tree) -> bool | None:
        """None if that is not known. Committing the code that was checked is no change."""
        if project.repository is None or not (self.tree.time and now.time):
            return None
        try:
            changes = now.changes_since(self.tree, project.repository)
        except Fault:
            return None
        if project.locations.work_among(changes):
            return True
        return None if self.overtaken else False

    def summary(self, project: Project, now: Tree) -> dict[str, Any]:
        return {
            "time": self.time,
            "command": self.command,
            "exit_code": self.exit_code,
            "code_changed": self.code_changed(project, now),
        }
