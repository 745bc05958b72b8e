"""The archive is committed, so it gets masked text. What was masked is kept out of git's sight."""

from __future__ import annotations

import os
import sys

from memory_harness.project.locations import STATE
from memory_harness.state import store_files
from memory_harness.state.store import Store
from memory_harness.system import files
from memory_harness.text import redact, rewriting

_FOLDER = "originals"
_OWNER_ONLY = 0o600


def keep(store: Store, name: str, data: bytes) -> str:
    """Returns what to tell the user. Nothing prunes the folder: it may hold the only copy."""
    kept = f"{_FOLDER}/{store_files.next_moment(store, _FOLDER)}-{os.path.basename(name)}"
    store.write_bytes(kept, data, mode=_OWNER_ONLY, durable=True)
    return f"Secrets are masked in {name}. The unmasked text is in {STATE}/{kept}."


def move_masked(store: Store, source: str, target: str, name: str) -> list[str]:
    """Move a file to the path `target`, which is shown as `name`. Returns what to tell the user."""
    # A link is moved as it is. Reading it would copy in a file from anywhere.
    data = b""
    if not os.path.islink(source):
        data = files.read(source, most=sys.maxsize) or b""
    safe = masked(data)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if safe == data:
        os.replace(source, target)
        return []
    notice = keep(store, name, data)
    files.replace(target, safe, durable=True)
    os.unlink(source)
    return [notice]


def masked(data: bytes) -> bytes:
    return rewriting.rewritten(data, redact.redact)
