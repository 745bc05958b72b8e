"""Moving copies/, replaced/, merged/ and amendments.json into the history.

Each file moves by one rename, to a name that depends only on its old one. So a run that is killed
leaves every file whole in one place or the other, and two runs at once need no lock.
"""

import contextlib
import os

from memory_harness.errors import Fault
from memory_harness.state import kinds, store_files
from memory_harness.state.kinds import Kind
from memory_harness.state.store import Store
from memory_harness.system import files

_AMENDMENTS = "amendments.json"


def move(store: Store) -> None:
    """What cannot be moved now stays where it is, and is tried again at the next use."""
    for file_digest in store.names("copies"):
        _move_folder(store, f"copies/{file_digest}", f"{_top(kinds.COPIED)}/{file_digest}")
    _remove_if_empty(store, "copies")
    _move_folder(store, "replaced", _top(kinds.REPLACED))
    _move_folder(store, "merged", _top(kinds.LOST_IN_MERGE))
    with contextlib.suppress(Fault):
        _split_amendments(store)


def _top(kind: Kind) -> str:
    return kind.pattern.removesuffix("/*")


def _move_folder(store: Store, old: str, new: str) -> None:
    for name in store.names(old):
        # What lost in a merge was named MOMENT.md, with no label.
        new_name = name.replace(".md", "-lost.md") if old == "merged" else name
        with contextlib.suppress(OSError, Fault):  # Another process may have moved it.
            os.replace(store.path(f"{old}/{name}"), store.writable(f"{new}/{new_name}"))
    _remove_if_empty(store, old)


def _remove_if_empty(store: Store, folder: str) -> None:
    with contextlib.suppress(OSError, Fault):
        os.rmdir(store.path(folder))


def _split_amendments(store: Store) -> None:
    """One list held every step: a file's name, and its digests before and after."""
    written_at = int(store_files.modified(store, _AMENDMENTS) * 1e6)
    steps = store.read(_AMENDMENTS).get("steps")
    if isinstance(steps, list):
        for moment, step in enumerate(steps, written_at - len(steps)):
            if isinstance(step, list) and len(step) == 3:
                file_name, before, after = map(str, step)
                folder = f"{_top(kinds.AMENDED)}/{files.digest(file_name.lower())}"
                store.write_bytes(f"{folder}/{moment:016}-digests", f"{before}\n{after}".encode())
    store.remove(_AMENDMENTS)
