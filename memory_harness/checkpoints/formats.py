"""Snapshots, checkpoints and the ledger, as commands read them."""

from typing import Literal

from memory_harness.checkpoints import records
from memory_harness.project.stored import Stored, valid_records
from memory_harness.state.store import Store
from memory_harness.verification.summary import Verification


class Snapshot(Stored):
    """Facts that the harness recorded by itself."""

    id: str
    kind: Literal["snapshot", "checkpoint"]
    tokens: int
    branch: str
    head: str
    dirty: list[str]
    changed: list[str]
    verification: Verification | None = None
    reason: str = ""


class Checkpoint(Snapshot):
    """PROGRESS.md as it was rewritten, with a snapshot."""

    progress: str
    goal: str
    next: str
    blockers: str


class Ledger(Stored):
    """The gist of the latest checkpoint."""

    checkpoint: str
    branch: str
    head: str
    changed: list[str]
    verification: Verification | None = None
    goal: str
    next: str
    blockers: str


def read_checkpoints(store: Store) -> list[Checkpoint]:
    """Oldest first."""
    names = records.listing(store)
    return valid_records(Checkpoint, (store.read_bytes(f"checkpoints/{name}") for name in names))
