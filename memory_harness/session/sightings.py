"""When each host last fired a hook in this checkout. It outlasts the sessions, for `doctor`."""

import time

from memory_harness.errors import Fault
from memory_harness.events import Event
from memory_harness.project.project import Project
from memory_harness.project.record import Record
from memory_harness.session.conversation import Conversation
from memory_harness.system import files


class Sighting(Record):
    def __init__(self, moment: float = 0.0, client_version: str = "", place: str = "") -> None:
        self.time = moment
        self.client_version = client_version  # Empty if the client did not tell.
        self.place = place  # A digest of the project's path.


def _file(host_name: str) -> str:
    return f"sightings/{host_name}.json"


def note(project: Project, event: Event, conversation: Conversation) -> None:
    if event.dialect:
        return  # Another program is running this host's hooks.
    if event.kind == "session-start" and event.source != "compact" and not event.subagent:
        conversation.client_seen(_plain(event.client_version))
    sighting = Sighting(time.time(), conversation.client_version, files.digest(project.root))
    try:
        project.store.write(_file(event.host.name), sighting.stored())
    except Fault:
        pass  # Saving the session reports unwritable state.


def _plain(told: str) -> str:
    """Nothing, unless it looks like a version."""
    version = told.removeprefix("v")
    is_plain = version.isascii() and all(char.isalnum() or char in ".-+" for char in version)
    return version if is_plain and version[:1].isdecimal() and len(version) <= 40 else ""


def last(project: Project, host_name: str) -> Sighting | None:
    """Hosts trust a folder by its path, so a project that was moved or copied has none."""
    sighting = Sighting().restore(project.store.read(_file(host_name)))
    return sighting if sighting.time and sighting.place == files.digest(project.root) else None
