"""The stored formats. Hooks write them without pydantic; commands read them through it."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from memory_harness.state import checkpoints, log
from memory_harness.store import Store


class Stored(BaseModel):
    version: Literal[1]
    time: datetime
    session: str


class Verification(BaseModel):
    time: str
    command: str
    exit_code: int
    code_changed: bool | None
    """None where there is no git to tell."""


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


class LogRow(Stored):
    event: str
    tokens: int
    verdict: str
    reason: str


Format = TypeVar("Format", bound=Stored)


def _whole(model: type[Format], records: Iterable[bytes | None]) -> list[Format]:
    """A damaged record costs only itself."""
    found = []
    for record in records:
        try:
            found.append(model.model_validate_json(record or b""))
        except ValidationError:
            continue
    return found


def read_checkpoints(store: Store) -> list[Checkpoint]:
    """Oldest first."""
    names = checkpoints.listing(store)
    return _whole(Checkpoint, (store.read_bytes(f"checkpoints/{name}") for name in names))


def read_log(store: Store) -> list[LogRow]:
    parts = [store.read_bytes(name) or b"" for name in (log.OLDER, log.NAME)]
    return _whole(LogRow, b"\n".join(parts).splitlines())
