"""Snapshots, checkpoints and the ledger. `formats` describes what is written here."""

from __future__ import annotations

import os
import time
from typing import Any

from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.memory import copies
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import fault_messages
from memory_harness.project.project import Project
from memory_harness.project.record import Record
from memory_harness.session.session import Session
from memory_harness.state import kinds, store_files
from memory_harness.state.store import Store
from memory_harness.text import display, redact
from memory_harness.verification.runs import CheckRun
from memory_harness.work.tree import Tree
from memory_harness.work.work import Work

LEDGER = "ledger.json"
FOREIGN_LEDGER = "ledger.original.json"
NOTICED = "a compaction, noticed afterwards"
MOST_FILES = 2_000
_IN_LEDGER = "time session branch head changed verification goal next blockers".split()


class LatestCheckpoint(Record):
    """What the hooks need of the latest checkpoint."""

    STORED_AS = {"time": "epoch"}

    def __init__(self, store: Store) -> None:
        self.id = ""
        self.session = ""
        self.digest = ""
        self.time = 0
        self.tree = Tree()
        if names := listing(store):
            self.restore(store.read(f"checkpoints/{names[-1]}"))


def listing(store: Store, kind: str = "checkpoint") -> list[str]:
    """The file names of the checkpoints or of the snapshots, oldest first."""
    return [name for name in store.names("checkpoints") if name.endswith(f"-{kind}.json")]


def new_id(now: float, earlier: list[str]) -> str:
    """An id that sorts after the `earlier` file names, even if the clock has been set back."""
    microseconds = f"{now % 1:.6f}"[2:]
    moment = time.strftime("%Y%m%dT%H%M%S", time.gmtime(now)) + microseconds
    if earlier:
        latest = earlier[-1][: len(moment)]
        day, _, time_of_day = latest.partition("T")
        if latest >= moment and time_of_day.isdecimal():
            moment = f"{day}T{int(time_of_day) + 1:012}"
    return f"{moment}-{os.urandom(2).hex()}"


def _write(
    project: Project, kind: str, session: Session | None, work: Work, more: dict[str, Any]
) -> dict[str, Any]:
    now = time.time()
    tree = work.tree
    run = CheckRun.latest(project.store)
    record = {
        "id": new_id(now, listing(project.store, kind)),
        "kind": kind,
        "time": display.timestamp(now),
        "epoch": int(now),
        "session": session.id if session else "",
        "tokens": session.conversation.cycle.tokens if session else 0,
        "branch": tree.branch,
        "head": tree.head,
        "dirty": _masked_names(sorted(tree.dirty)),
        "changed": _masked_names(work.stale),
        "verification": run.summary(project, tree) if run else None,
        **more,
    }
    store = project.store
    store.write(f"checkpoints/{record['id']}-{kind}.json", record)
    store_files.trim(
        store, kinds.CHECKPOINT if kind == "checkpoint" else kinds.SNAPSHOT, "checkpoints"
    )
    return record


def _masked_names(paths: list[str]) -> list[str]:
    return [display.printable(redact.redact(path)) for path in paths[:MOST_FILES]]


def snapshot(project: Project, session: Session | None, work: Work, reason: str) -> None:
    _write(project, "snapshot", session, work, {"reason": reason})


def snapshot_or_tell(
    project: Project, session: Session, work: Work, reason: str, reply: Reply
) -> None:
    """A snapshot that cannot be saved is no reason to drop the rest of an event."""
    try:
        snapshot(project, session, work, reason)
    except Fault as fault:
        reply.fault(fault_messages.gates_open(fault))


def seal(project: Project, session: Session | None, work: Work, progress: Progress) -> str:
    """Store the progress file as a checkpoint, and derive the ledger from it. Returns its id."""
    copies.keep(project)
    content = {
        "digest": progress.digest,
        "goal": progress.goal,
        "next": progress.next,
        "blockers": progress.blockers,
        "progress": progress.file.read(),
        "tree": {"time": work.tree.time, "head": work.tree.head, "dirty": work.tree.dirty},
    }
    store = project.store
    with store.lock("ledger"):
        record = _write(project, "checkpoint", session, work, content)
        if not store.read(LEDGER) and store.read_bytes(LEDGER):
            # Written by hand before the harness came: set aside for `init` to import.
            store.rename(LEDGER, FOREIGN_LEDGER)
        store.write(LEDGER, {"checkpoint": record["id"], **{k: record[k] for k in _IN_LEDGER}})
    return str(record["id"])
