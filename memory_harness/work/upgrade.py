"""Going on with a session that was stored before there were claims and notes."""

from __future__ import annotations

from memory_harness.calls import effects
from memory_harness.session import session as sessions
from memory_harness.system import files
from memory_harness.text import fastjson
from memory_harness.work import marks, notebook
from memory_harness.work.claims import AGENT, BROUGHT, DOUBTFUL, HELD, MIXED
from memory_harness.work.note import UNENDED, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.project.project import Project
    from memory_harness.session.session import Session

_REACHES = {"memory": effects.MEMORY, "tests": effects.TESTS}


def claims(work: dict[str, Any], session: Session | None) -> dict[str, str]:
    """Only what a file tool wrote was known for certain."""
    certain = HELD if session and session.conversation.no_commit else AGENT
    changed = fastjson.table(work.get("uncommitted"))
    found = dict.fromkeys(fastjson.table(work.get("brought")), BROUGHT)
    found |= dict.fromkeys(changed, DOUBTFUL)
    found |= {path: certain for path in _texts(work.get("exact")) if path in changed}
    return found | dict.fromkeys(_texts(work.get("mixed")), MIXED)


def turn(project: Project, session: Session, stored: dict[str, Any]) -> None:
    """Make notes of the steps that no look had yet accounted for."""
    spans = _texts(stored.get("shell_times"))
    if "shell_times" not in stored and session.turn.ran_shell:
        spans = [f"shell 0 {UNENDED}"]
    revisions = _texts(stored.get("revisions"))
    notes = []
    for kind, *times in map(str.split, filter(str.strip, spans)):
        if len(times) == 2 and all(time.replace(".", "", 1).isdecimal() for time in times):
            start, end = map(float, times)
            reach = _REACHES.get(kind, effects.ANYTHING)
            notes.append(
                Note(start, end, reach, revisions=revisions, unstashes="stash" in revisions)
            )
    watched = {}
    for path in session.turn.edits:
        full = f"{project.root}/{path}"
        changed_since = files.changed_at(full) > session.seen
        notes.append(Note(session.seen, session.seen, edited=[path], cut_off=changed_since))
        watched[path] = marks.of(full)
    watched |= _keep_the_notes_its_own(project, session)
    for note in notes:
        notebook.append(project.store, session.id, note)
    session.turn.watch(watched, [])


def _keep_the_notes_its_own(project: Project, session: Session) -> dict[str, str]:
    """Its commands wrote those memory files, but made no record of it. Returns their marks."""
    name = sessions.work_file(session.id)
    work = project.store.read(name)
    changed = fastjson.table(work.get("uncommitted")).keys() - set(_texts(work.get("mixed")))
    places = {path: f"{project.root}/{path}" for path in project.locations.memory_among(changed)}
    own = [path for path, place in places.items() if files.changed_at(place) <= session.seen]
    if own and "claims" not in work:
        project.store.write(name, work | {"exact": [*_texts(work.get("exact")), *own]})
    return {path: marks.of(places[path]) for path in own}


def _texts(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
