"""What a merge left out, kept where `recall` finds it."""

from __future__ import annotations

import time

from memory_harness.project.store import Store
from memory_harness.state import kinds
from memory_harness.text import redact

FOLDER = "merged"


def keep(store: Store, name: str, lost: list[str]) -> None:
    if not lost:
        return
    content = redact.redact("\n\n".join([f"# {name}", *lost]))
    store.write_bytes(f"{FOLDER}/{time.time_ns() // 1000}.md", f"{content}\n".encode())
    store.trim(kinds.MERGED, FOLDER)
