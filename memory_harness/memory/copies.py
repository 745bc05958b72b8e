"""Recent versions of the memory files, so that `restore` works for what git never saw."""

from typing import NamedTuple

from memory_harness.errors import Fault
from memory_harness.memory import backup
from memory_harness.project import inventory
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.state import history
from memory_harness.state.store import Store
from memory_harness.system import files
from memory_harness.text import decoding, fastjson

_STAMPS = "cache/copies.json"
_PLAIN_SAMPLE = " \n"


class Copy(NamedTuple):
    digest: str
    time: float
    content: str
    sample: bytes  # A line in the encoding and with the line end that the file had.


def keep(project: Project) -> None:
    """Copy each memory file that has changed since it was last copied."""
    backup.refresh(project)
    store = project.store
    known = fastjson.table(store.read(_STAMPS).get("stamps"))
    memory = inventory.memory_files(project.locations)
    stamps = {file.name: file.stamp() for file in memory}
    if stamps == known:
        return
    changed = [file for file in memory if stamps[file.name] not in ("", known.get(file.name))]
    try:
        for file in changed:
            try:
                content = file.read()
            except Fault:
                continue  # Whatever reads the file for its content reports that.
            add(store, file, content)
        store.write(_STAMPS, {"stamps": stamps})
    except Fault:
        pass  # Saving the session reports unwritable state.


def add(store: Store, file: File, content: str) -> None:
    """A copy is UTF-8 text, so its label says how the file was encoded: [SAMPLE-]DIGEST."""
    sample = decoding.encode_like(file.read_bytes() or b"", _PLAIN_SAMPLE)
    if sample == _PLAIN_SAMPLE.encode():
        label = files.digest(content)
    else:
        label = f"{sample.hex()}-{files.digest(sample.hex() + content)}"
    earlier = history.versions(store, history.COPIED, file.name)
    is_kept = bool(earlier) and earlier[-1].label == label
    if content.strip() and not is_kept:
        data = content.encode("utf-8", "replace")
        history.keep(store, history.COPIED, label, data, file_name=file.name)


def read_all(store: Store, file_name: str) -> list[Copy]:
    """Oldest first."""
    found = []
    for kept in history.versions(store, history.COPIED, file_name):
        hexadecimal, _, digest = kept.label.rpartition("-")
        found.append(Copy(digest, kept.time, history.text_of(store, kept), _sample(hexadecimal)))
    return found


def _sample(hexadecimal: str) -> bytes:
    try:
        return bytes.fromhex(hexadecimal) or _PLAIN_SAMPLE.encode()
    except ValueError:
        return _PLAIN_SAMPLE.encode()
