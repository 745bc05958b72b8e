"""Earlier versions of a memory file, and putting one back."""

from __future__ import annotations

import contextlib
import datetime
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass

from memory_harness.checkpoints import formats
from memory_harness.errors import Fault
from memory_harness.memory import copies
from memory_harness.memory.decisions import originals
from memory_harness.project.file import File
from memory_harness.project.locations import STATE
from memory_harness.project.project import Project
from memory_harness.state import kinds
from memory_harness.system import files
from memory_harness.system.git import Repository
from memory_harness.text import decoding, redact, unmask

_COMMITS = 10


@dataclass
class Version:
    id: str
    time: float
    source: str
    content: str
    exact: bytes | None = None  # What a checkout would write. Only git has it.
    sample: bytes = b""  # Bytes that show its encoding and line ends, if those are known.


def earlier(project: Project, file: File) -> list[Version]:
    """Newest first."""
    found = [*_checkpoints(project, file), *_commits(project, file)]
    for copy in _copies(project, file):
        # A commit has what the copy has, and its secrets are not masked.
        twin = next((version for version in found if _stands_for(version, copy)), None)
        if twin:
            twin.time = max(twin.time, copy.time)
            twin.sample = copy.sample
        else:
            found.append(copy)
    usable = [version for version in found if version.content.strip()]
    _lend_samples(usable)
    return sorted(usable, key=lambda version: -version.time)


def _checkpoints(project: Project, file: File) -> Iterator[Version]:
    if file.path != project.locations.progress().path:
        return
    by_branch = project.repository and project.locations.branch().default
    branch = project.repository.branch() if project.repository and by_branch else None
    for sealed in formats.read_checkpoints(project.store):
        if branch in (None, sealed.branch):
            moment = datetime.datetime.strptime(sealed.id[:21] + "Z", "%Y%m%dT%H%M%S%f%z")
            by = f"session {sealed.session[:8]}" if sealed.session else "hand"
            yield Version(sealed.id, moment.timestamp(), f"checkpoint by {by}", sealed.progress)


def _commits(project: Project, file: File) -> list[Version]:
    found = []
    if project.repository:
        for commit, at, _ in project.repository.history(_COMMITS, file.in_tree or file.name):
            with contextlib.suppress(Fault):
                found.append(_committed(project.repository, file, commit[:10], at))
    return found


def _committed(repository: Repository, file: File, revision: str, at: float) -> Version:
    """Its content is empty if the revision lacks the file."""
    data = repository.checked_out(revision, file.in_tree or file.name) or b""
    return Version(revision, at, "commit", decoding.decode(data, file.name), data, data)


def _copies(project: Project, file: File) -> Iterator[Version]:
    folder = copies.folder(file.name)
    for name in project.store.names(folder):
        micros = name.partition("-")[0]
        if micros.isdecimal():
            data = project.store.read_bytes(f"{folder}/{name}") or b""
            content = data.decode("utf-8", "replace")
            digest = name.rpartition("-")[2]
            sample = copies.sample_of(name)
            yield Version(digest[:10], int(micros) / 1e6, "copy", content, sample=sample)


def _stands_for(version: Version, copy: Version) -> bool:
    if redact.redact(version.content) != copy.content:
        return False
    return not version.sample or _encoded_alike(version.sample, copy.sample)


def _encoded_alike(one: bytes, other: bytes) -> bool:
    return decoding.encode_like(one, "\n") == decoding.encode_like(other, "\n")


def _lend_samples(found: list[Version]) -> None:
    """A checkpoint holds text alone. Without a copy, it is encoded as the version nearest to it."""
    known = [version for version in found if version.sample]
    for version in found:
        if known and not version.sample:
            version.sample = min(known, key=lambda other: abs(other.time - version.time)).sample


def choose(project: Project, file: File, wanted: str | None) -> Version:
    versions = earlier(project, file)
    name = file.name
    if wanted:
        versions = [version for version in versions if version.id.startswith(wanted)]
        if not versions and project.repository:
            committed = _committed(project.repository, file, wanted, time.time())
            versions = [committed] if committed.exact else []
    else:
        with contextlib.suppress(Fault):
            now = file.read()
            versions = [v for v in versions if redact.redact(v.content) != now]
    if not versions:
        raise Fault(
            f"{name} has no version {wanted}. `memory-harness restore {name} --list` shows them."
            if wanted
            else f"No version of {name} is known that differs from it. `init` writes a missing one."
        )
    return versions[0]


def _rebuilt(version: Version, present: bytes) -> bytes:
    """The bytes of a version that was kept as masked text. The present file fills in the rest."""
    sample = version.sample or present
    try:
        content = unmask.like(decoding.decode(present, ""), version.content)
    except Fault:  # A file that cannot be read is what `restore` is for.
        return decoding.encode_like(version.sample, version.content)
    if present and _encoded_alike(sample, present):
        return decoding.amended(present, content)  # Its line ends may be mixed.
    return decoding.encode_like(sample, content)


def put_back(project: Project, file: File, version: Version) -> list[str]:
    """Returns what to say of masks that remain, and of where the replaced content was kept."""
    store = project.store
    path = file.confined()
    said = []
    with store.lock("memory"):
        data = files.read(path, most=sys.maxsize) or b""
        restored = version.exact or _rebuilt(version, data)
        if redact.MASK in decoding.decode(restored, file.name):
            said.append(f"This version has {redact.MASK} where a secret was masked.")
        if data:
            kept = f"replaced/{store.next_moment('replaced')}-{file.name.rpartition('/')[2]}"
            said.append(f"What it replaced is in {STATE}/{kept}")
            masked = originals.masked(data)
            if masked != data:  # The file may be the only place that has the secret.
                said.append(originals.keep(store, f"{STATE}/{kept}", data))
            store.write_bytes(kept, masked, durable=True)
        file.write_bytes(restored)
        store.trim(kinds.REPLACED, "replaced")
    return said
