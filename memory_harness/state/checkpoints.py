"""Snapshots, checkpoints and the ledger. `formats` describes what is written here."""

from __future__ import annotations

import os
import time

from memory_harness import files, redact, text
from memory_harness.fastjson import count, table
from memory_harness.state.record import Record
from memory_harness.state.runs import Run
from memory_harness.state.tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.project import Project
    from memory_harness.state.session import Session
    from memory_harness.state.work import Work
    from memory_harness.store import Store

LEDGER = "ledger.json"
FOREIGN_LEDGER = "ledger.original.json"
KEPT = 100
MOST_FILES = 2_000


class Latest(Record):
    """What the hooks need of the latest checkpoint."""

    def __init__(self, store: Store) -> None:
        self.id = ""
        self.session = ""
        self.digest = ""
        stored = store.read(f"checkpoints/{names[-1]}") if (names := listing(store)) else {}
        self.restore(stored)
        self.time = count(stored.get("epoch"))
        self.tree = Tree().restore(table(stored.get("tree")))


def listing(store: Store, kind: str = "checkpoint") -> list[str]:
    """File names, oldest first."""
    return [name for name in store.names("checkpoints") if name.endswith(f"-{kind}.json")]


def _write(
    project: Project, kind: str, session: Session | None, work: Work, more: dict[str, Any]
) -> dict[str, Any]:
    now, tree = time.time(), work.tree
    moment = time.strftime("%Y%m%dT%H%M%S", time.gmtime(now)) + f"{now % 1:.6f}"[2:]
    record = {
        "id": f"{moment}-{os.urandom(2).hex()}",
        "kind": kind,
        "time": text.timestamp(now),
        "epoch": int(now),
        "session": session.id if session else "",
        "tokens": session.cycle.tokens if session else 0,
        "branch": tree.branch,
        "head": tree.head,
        "dirty": _names(sorted(tree.dirty)),
        "changed": _names(work.stale),
        "verification": run.summary(project, tree) if (run := Run.latest(project.store)) else None,
        **more,
    }
    store = project.store
    store.write(f"checkpoints/{record['id']}-{kind}.json", record)
    for name in listing(store, kind)[:-KEPT]:
        files.remove(store.path(f"checkpoints/{name}"))
    return record


def _names(paths: list[str]) -> list[str]:
    return [text.printable(redact.redact(path)) for path in paths[:MOST_FILES]]


def snapshot(project: Project, session: Session | None, work: Work, reason: str) -> None:
    _write(project, "snapshot", session, work, {"reason": reason})


def seal(
    project: Project, session: Session | None, work: Work, content: dict[str, Any]
) -> dict[str, Any]:
    """Store a checkpoint and derive the ledger from it. `content` comes from the memory files."""
    tree = {"time": work.tree.time, "head": work.tree.head, "dirty": work.tree.dirty}
    with project.store.lock("ledger"):
        record = _write(project, "checkpoint", session, work, {**content, "tree": tree})
        shared = (
            "time",
            "session",
            "branch",
            "head",
            "changed",
            "verification",
            "goal",
            "next",
            "blockers",
        )
        ledger = {"checkpoint": record["id"], **{key: record[key] for key in shared}}
        if not project.store.read(LEDGER) and project.store.read_bytes(LEDGER):
            # Written by hand before the harness came: set aside for `init` to import.
            os.replace(project.store.path(LEDGER), project.store.path(FOREIGN_LEDGER))
        project.store.write(LEDGER, ledger)
    return record
