"""Recent versions of the memory files, so that `restore` works for what git never saw."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.memory import backup
from memory_harness.state import kinds
from memory_harness.system import files
from memory_harness.text.fastjson import table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.project.store import Store

_STAMPS = "cache/copies.json"


def folder(name: str) -> str:
    return f"copies/{files.digest(name.lower())}"


def keep(project: Project) -> None:
    """Copy each memory file that has changed since it was last copied."""
    backup.refresh(project)
    store = project.store
    known = table(store.read(_STAMPS).get("stamps"))
    memory = project.locations.memory_files()
    stamps = {file.name: file.stamp() for file in memory}
    if stamps == known:
        return
    try:
        for file in memory:
            if stamps[file.name] not in ("", known.get(file.name)):
                try:
                    content = file.read()
                except Fault:
                    continue  # Whatever reads the file for its content reports that.
                add(store, file.name, content)
        store.write(_STAMPS, {"stamps": stamps})
    except Fault:
        pass  # Saving the session reports unwritable state.


def add(store: Store, name: str, content: str) -> None:
    versions, digest = store.names(folder(name)), files.digest(content)
    if content.strip() and not (versions and versions[-1].endswith(digest)):
        copy = f"{folder(name)}/{store.next_moment(folder(name))}-{digest}"
        store.write_bytes(copy, content.encode("utf-8", "replace"))
        store.trim(kinds.COPY, folder(name))
