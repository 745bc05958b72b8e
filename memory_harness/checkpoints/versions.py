"""Earlier versions of a memory file, and putting one back."""

import contextlib
import datetime
import os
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
from memory_harness.rules import reading, record
from memory_harness.state import history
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
        # A commit or a checkpoint with the same text stands for the copy. Only a commit has
        # the secrets, which a copy has masked.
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
    branch = None
    if project.repository and project.locations.branch().default:
        branch = project.repository.branch()  # Memory goes by branch, so only its own count.
    for sealed in formats.read_checkpoints(project.store):
        if branch is None or branch == sealed.branch:
            moment = datetime.datetime.strptime(sealed.id[:21] + "Z", "%Y%m%dT%H%M%S%f%z")
            by = f"session {sealed.session[:8]}" if sealed.session else "hand"
            yield Version(sealed.id, moment.timestamp(), f"checkpoint by {by}", sealed.progress)


def _commits(project: Project, file: File) -> list[Version]:
    found = []
    if project.repository:
        for commit, at, _ in project.repository.latest_commits(_COMMITS, file.in_tree or file.name):
            with contextlib.suppress(Fault):
                found.append(_committed(project.repository, file, commit[:10], at))
    return found


def _committed(repository: Repository, file: File, revision: str, at: float) -> Version:
    """Its content is empty if the revision lacks the file."""
    data = repository.checked_out(revision, file.in_tree or file.name) or b""
    return Version(revision, at, "commit", decoding.decode(data, file.name), data, data)


def _copies(project: Project, file: File) -> Iterator[Version]:
    for copy in copies.read_all(project.store, file.name):
        yield Version(copy.digest[:10], copy.time, "copy", copy.content, sample=copy.sample)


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
    """The version with that id or git revision, or else the latest that differs from the file."""
    return _named(project, file, wanted) if wanted else _latest_different(project, file)


def _named(project: Project, file: File, wanted: str) -> Version:
    for version in earlier(project, file):
        if version.id.startswith(wanted):
            return version
    if project.repository:
        committed = _committed(project.repository, file, wanted, time.time())
        if committed.exact:
            return committed
    name = file.name
    raise Fault(
        f"{name} has no version {wanted}. `memory-harness restore {name} --list` shows them."
    )


def _latest_different(project: Project, file: File) -> Version:
    versions = earlier(project, file)
    with contextlib.suppress(Fault):  # Any version differs from a file that cannot be read.
        present = file.read()
        versions = [version for version in versions if redact.redact(version.content) != present]
    if not versions:
        raise Fault(f"No version of {file.name} is known that differs from it.")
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
    notices = []
    with store.lock("memory"):
        present = files.read(path, most=sys.maxsize) or b""
        restored = version.exact or _rebuilt(version, present)
        if redact.MASK in decoding.decode(restored, file.name):
            notices.append(f"This version has {redact.MASK} where a secret was masked.")
        if present:
            masked = originals.masked(present)
            kept = history.keep(store, history.REPLACED, os.path.basename(file.name), masked)
            notices.append(f"What it replaced is in {STATE}/{kept}")
            if masked != present:  # The file may be the only place that has the secret.
                notices.append(originals.keep(store, f"{STATE}/{kept}", present))
        file.write_bytes(restored)
        if file.name in (layer.name for layer in project.locations.layers("rules")):
            _revive_rules(project, present, restored)
    return notices


def _revive_rules(project: Project, replaced: bytes, restored: bytes) -> None:
    """The clone remembers each drop, and would take a restored rule out again."""

    def ids_in(data: bytes) -> set[str]:
        try:
            content = redact.redact(decoding.decode(data, ""))
        except Fault:
            return set()
        return {rule.id for rule in reading.in_text(content, "").rules}

    if back := (ids_in(restored) - ids_in(replaced)) & record.read(project).dropped.keys():
        with record.changing(project) as clone:
            for rule_id in back:
                clone.revive(rule_id)
