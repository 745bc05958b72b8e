"""Recent versions of the memory files, so that `restore` works for what git never saw."""

from __future__ import annotations

import time

from memory_harness import files
from memory_harness.errors import Fault
from memory_harness.fastjson import table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project import Project
    from memory_harness.store import Store

KEPT_VERSIONS = 10
_STAMPS = "cache/copies.json"


def folder(name: str) -> str:
    return f"copies/{files.digest(name.lower())}"


def keep(project: Project) -> None:
    """Copy each memory file that has changed since it was last copied."""
    store = project.store
    known = table(store.read(_STAMPS).get("stamps"))
    stamps = {name: files.stamp(f"{project.root}/{name}") for name in project.memory_files()[:200]}
    if stamps == known:
        return
    try:
        for name, stamp in stamps.items():
            if stamp and stamp != known.get(name):
                try:
                    add(store, name, project.read(name))
                except Fault:
                    continue  # Whatever reads the file for its content reports that.
        store.write(_STAMPS, {"stamps": stamps})
    except (OSError, Fault):
        pass  # Saving the session reports unwritable state.


def add(store: Store, name: str, content: str) -> None:
    versions, digest = store.names(folder(name)), files.digest(content)
    if content.strip() and not (versions and versions[-1].endswith(digest)):
        path = store.writable(f"{folder(name)}/{time.time_ns() // 1000}-{digest}")
        files.replace(path, content.encode("utf-8", "replace"))
        for old in versions[: 1 - KEPT_VERSIONS]:
            files.remove(store.path(f"{folder(name)}/{old}"))
