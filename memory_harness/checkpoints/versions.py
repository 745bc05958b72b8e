"""Earlier versions of a memory file, and putting one back."""

from __future__ import annotations

import contextlib
import datetime
import sys
import time
from dataclasses import dataclass

from memory_harness.checkpoints import formats
from memory_harness.errors import Fault
from memory_harness.memory import copies, originals
from memory_harness.project.file import File
from memory_harness.project.locations import STATE
from memory_harness.project.project import Project
from memory_harness.system import files
from memory_harness.text import decoding, redact

_COMMITS = 10
_KEPT_REPLACED = 50


@dataclass
class Version:
    id: str
    time: float
    source: str
    content: str


def earlier(project: Project, file: File) -> list[Version]:
    """Newest first."""
    store, name, found = project.store, file.name, list[Version]()
    if file.path == project.locations.progress().path:
        by_branch = project.repository and project.locations.branch().default
        branch = project.repository.branch() if project.repository and by_branch else None
        for sealed in (c for c in formats.read_checkpoints(store) if branch in (None, c.branch)):
            moment = datetime.datetime.strptime(sealed.id[:21] + "Z", "%Y%m%dT%H%M%S%f%z")
            by = f"session {sealed.session[:8]}" if sealed.session else "hand"
            found.append(
                Version(sealed.id, moment.timestamp(), f"checkpoint by {by}", sealed.progress)
            )
    if project.repository:
        path = file.in_tree or name
        for commit, at, _ in project.repository.history(_COMMITS, path):
            with contextlib.suppress(Fault):
                content = decoding.decode(project.repository.show(commit, path) or b"", name)
                found.append(Version(commit[:10], at, "commit", content))
    for copy in store.names(copies.folder(name)):
        content = (store.read_bytes(f"{copies.folder(name)}/{copy}") or b"").decode(
            "utf-8", "replace"
        )
        micros, _, digest = copy.partition("-")
        # A commit has what the copy has, and its secrets are not masked.
        twin = next((v for v in found if redact.redact(v.content) == content), None)
        if micros.isdecimal() and twin:
            twin.time = max(twin.time, int(micros) / 1e6)
        elif micros.isdecimal():
            found.append(Version(digest[:10], int(micros) / 1e6, "copy", content))
    usable = [version for version in found if version.content.strip()]
    return sorted(usable, key=lambda version: -version.time)


def choose(project: Project, file: File, wanted: str | None) -> Version:
    versions, name = earlier(project, file), file.name
    if wanted:
        versions = [version for version in versions if version.id.startswith(wanted)]
        if not versions and project.repository and (data := project.repository.show(wanted, name)):
            versions = [Version(wanted, time.time(), "commit", decoding.decode(data, name))]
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


def put_back(project: Project, file: File, version: Version) -> list[str]:
    """Returns what to say of where the replaced content was kept."""
    store, path, said = project.store, file.confined(), []
    with store.lock("memory"):
        if data := files.read(path, most=sys.maxsize):
            kept = f"replaced/{store.next_moment('replaced')}-{file.name.rpartition('/')[2]}"
            said.append(f"What it replaced is in {STATE}/{kept}")
            masked = originals.masked(data)
            if masked != data:  # The file may be the only place that has the secret.
                said.append(originals.keep(store, f"{STATE}/{kept}", data))
            store.write_bytes(kept, masked, durable=True)
        file.write_bytes(version.content.encode())
        for old in store.names("replaced")[:-_KEPT_REPLACED]:
            store.remove(f"replaced/{old}")
    return said
