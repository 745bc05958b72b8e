"""Old text, kept under state/history/ with the reason for keeping it.

Each reason has a folder and a bound of its own, so that one cannot push out another. A version is
a file named MOMENT-LABEL. Expiry and `forget` find it through `kinds`, like any other stored file.
"""

from typing import NamedTuple

from memory_harness.state import kinds, store_files
from memory_harness.state.kinds import Kind
from memory_harness.state.store import Store
from memory_harness.system import files

COPIED = kinds.COPIED
"""A memory file as it was at a start, at a checkpoint, or before a command changed it."""
REPLACED = kinds.REPLACED
"""What `restore` or `install` wrote over."""
LOST_IN_MERGE = kinds.LOST_IN_MERGE
"""What a merge left out."""
AMENDED = kinds.AMENDED
"""The digests of a file before and after a command changed it. Its text is among the copied."""


class Kept(NamedTuple):
    name: str  # In the store.
    time: float
    label: str


def _folder(reason: Kind, file_name: str) -> str:
    top = reason.pattern.removesuffix("/*")
    return f"{top}/{files.digest(file_name.lower())}" if file_name else top


def keep(store: Store, reason: Kind, label: str, data: bytes, *, file_name: str = "") -> str:
    """Returns its name in the store. With a `file_name`, the bound holds for that file alone."""
    bring_up_to_date(store)
    folder = _folder(reason, file_name)
    name = f"{folder}/{store_files.next_moment(store, folder)}-{label}"
    # What is replaced may exist nowhere else, so it has to reach the disk first.
    store.write_bytes(name, data, durable=reason is REPLACED)
    store_files.trim(store, reason, folder)
    return name


def versions(store: Store, reason: Kind, file_name: str = "") -> list[Kept]:
    """Oldest first."""
    bring_up_to_date(store)
    folder = _folder(reason, file_name)
    found = []
    for name in store.names(folder):
        moment, _, label = name.partition("-")
        if moment.isdecimal():
            found.append(Kept(f"{folder}/{name}", int(moment) / 1e6, label))
    return found


def text_of(store: Store, kept: Kept) -> str:
    return (store.read_bytes(kept.name) or b"").decode("utf-8", "replace")


def bring_up_to_date(store: Store) -> None:
    """Take in what an earlier release kept in other places."""
    if any(map(store.stamp, kinds.FORMER_HISTORY)):
        from memory_harness.state.upgrade import old_history

        old_history.move(store)
