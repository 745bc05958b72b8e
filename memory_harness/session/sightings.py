"""When each host last fired a hook in this checkout. It outlasts the sessions, for `doctor`.

A session's start writes the record. A prompt or a stop only sets its file's time, which is far
quicker.
"""

import os
import time

from memory_harness.errors import Fault
from memory_harness.events import Event
from memory_harness.project.project import Project
from memory_harness.project.record import Record


class Sighting(Record):
    STORED_AS = {"time": None}

    def __init__(self) -> None:
        self.time = 0.0  # Of the last hook.
        self.began = 0.0  # When the latest session started. The rest is as of then, too.
        self.client_version = ""  # Empty if the client did not tell.
        self.place = ""  # The project's folder.
        self.settings: dict[str, str] = {}  # By path, a fingerprint of each file with a say.
        self.failed = ""  # The last hook that has failed since.

    def begin(self, place: str, client_version: str, settings: dict[str, str]) -> None:
        self.began = time.time()
        self.place = place
        self.client_version = client_version
        self.settings = settings

    def fired_at(self, moment: float) -> None:
        self.time = moment

    def hook_failed(self, kind: str) -> None:
        self.failed = kind


def _file(host_name: str) -> str:
    return f"sightings/{host_name}.json"


def note(project: Project, event: Event) -> None:
    """A hook has run to its end."""
    if event.dialect:
        return  # Another program is running this host's hooks.
    starts = event.kind == "session-start" and event.source != "compact" and not event.subagent
    if starts or not _renew(project, event.host.name):
        _save(project, event.host.name, _first(project, event))


def note_failure(project: Project, event: Event) -> None:
    if not event.dialect:
        sighting = last(project, event.host.name) or _first(project, event)
        sighting.hook_failed(event.kind)
        _save(project, event.host.name, sighting)


def _renew(project: Project, host_name: str) -> bool:
    try:
        os.utime(project.store.path(_file(host_name)), follow_symlinks=False)
    except (OSError, Fault):
        return False
    return True


def _save(project: Project, host_name: str, sighting: Sighting) -> None:
    try:
        project.store.write(_file(host_name), sighting.stored())
    except Fault:
        pass  # Only `doctor` misses it, and it then vouches for less.


def _first(project: Project, event: Event) -> Sighting:
    sighting = Sighting()
    settings = _fingerprints(project, event.host.name)
    sighting.begin(project.root, _plain(event.client_version), settings)
    return sighting


def _fingerprints(project: Project, host_name: str) -> dict[str, str]:
    try:
        from memory_harness.hosts import fingerprints

        return fingerprints.of_host(host_name, project.root)
    except Exception:
        return {}  # Whatever is wrong with the host's settings must not cost the hook its reply.


def _plain(told: str) -> str:
    """Nothing, unless it looks like a version."""
    version = told.removeprefix("v")
    is_plain = version.isascii() and all(char.isalnum() or char in ".-+" for char in version)
    return version if is_plain and version[:1].isdecimal() and len(version) <= 40 else ""


def last(project: Project, host_name: str) -> Sighting | None:
    """Hosts trust a folder by its path, so a project that was moved or copied has none."""
    sighting = Sighting().restore(project.store.read(_file(host_name)))
    if sighting.place != project.root:
        return None
    try:
        sighting.fired_at(os.lstat(project.store.path(_file(host_name))).st_mtime)
    except OSError:
        return None
    return sighting
