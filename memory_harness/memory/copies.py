"""Recent versions of the memory files, so that `restore` works for what git never saw."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.memory import backup
from memory_harness.state import kinds
from memory_harness.system import files
from memory_harness.text import decoding
from memory_harness.text.fastjson import table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.file import File
    from memory_harness.project.project import Project
    from memory_harness.project.store import Store

_STAMPS = "cache/copies.json"
_SAMPLE = " \n"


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
                add(store, file, content)
        store.write(_STAMPS, {"stamps": stamps})
    except Fault:
        pass  # Saving the session reports unwritable state.


def add(store: Store, file: File, content: str) -> None:
    """A copy is UTF-8 text, so its name says how the file was encoded: MOMENT[-FORM]-DIGEST."""
    place = folder(file.name)
    versions = store.names(place)
    label = files.digest(content)
    sample = decoding.encode_like(file.read_bytes() or b"", _SAMPLE)
    if sample != _SAMPLE.encode():
        label = f"{sample.hex()}-{files.digest(sample.hex() + content)}"
    is_kept = bool(versions) and versions[-1].partition("-")[2] == label
    if content.strip() and not is_kept:
        copy = f"{place}/{store.next_moment(place)}-{label}"
        store.write_bytes(copy, content.encode("utf-8", "replace"))
        store.trim(kinds.COPY, place)


def sample_of(copy: str) -> bytes:
    """From a copy's name: a line in the encoding and with the line end that the file had."""
    try:
        _, form, _ = copy.split("-")
        return bytes.fromhex(form)
    except ValueError:
        return _SAMPLE.encode()
