"""The store's files in bulk: listing them, naming them in order, and keeping their number down."""

import contextlib
import os
import time
from collections.abc import Iterator

from memory_harness.state import kinds
from memory_harness.state.kinds import Kind
from memory_harness.state.store import Store


def everything(store: Store) -> list[str]:
    """The name of every file, at any depth."""
    top = os.path.dirname(store.path("any"))
    found = []
    for folder, _, names in os.walk(top):
        found += [f"{folder}/{name}".removeprefix(f"{top}/") for name in names]
    return found


def quoting_journals(store: Store) -> list[str]:
    return [name for name in store.names("") if kinds.kind_of(name) in kinds.QUOTE_JOURNALS]


def next_moment(store: Store, folder: str) -> int:
    """Microseconds to name a file by, so that it sorts last even if the clock was set back."""
    moments = (name.partition("-")[0].partition(".")[0] for name in store.names(folder))
    latest = max((int(moment) for moment in moments if moment.isdecimal()), default=0)
    return max(time.time_ns() // 1000, latest + 1)


def trim(store: Store, kind: Kind, folder: str) -> None:
    """Remove the oldest of the folder's files of that kind, if there are too many."""
    for name in kind.excess([f"{folder}/{name}" for name in store.names(folder)]):
        store.remove(name)


def modified(store: Store, name: str) -> float:
    """0 if there is no such file."""
    try:
        return os.lstat(store.path(name)).st_mtime
    except OSError:
        return 0.0


@contextlib.contextmanager
def keeping_its_age(path: str) -> Iterator[None]:
    """Expiry, and the choice of the latest session, go by when a file was modified."""
    before = os.lstat(path) if os.path.lexists(path) else None
    yield
    if before and os.path.exists(path):
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
