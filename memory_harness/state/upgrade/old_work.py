"""Going on with a session that was stored before there were claims and notes."""

from typing import Any

from memory_harness.calls import effects
from memory_harness.project.project import Project
from memory_harness.session import session as sessions
from memory_harness.session.session import Session
from memory_harness.state.store import Store
from memory_harness.system import files
from memory_harness.text import fastjson
from memory_harness.work import marks, notebook
from memory_harness.work.claims import AGENT, BROUGHT, DOUBTFUL, KEPT_BACK, MIXED
from memory_harness.work.note import UNENDED, Note

_REACHES = {"memory": effects.MEMORY, "tests": effects.TESTS}


def with_claims(store: Store, session_id: str, work: dict[str, Any]) -> dict[str, Any]:
    """The stored work in today's shape. Only what a file tool wrote was known for certain."""
    session = Session.load(store, session_id)
    certain = KEPT_BACK if session and session.conversation.commit_ban else AGENT
    changed = fastjson.table(work.get("uncommitted"))
    claims = dict.fromkeys(fastjson.table(work.get("brought")), BROUGHT)
    claims |= dict.fromkeys(changed, DOUBTFUL)
    claims |= {path: certain for path in _strings(work.get("exact")) if path in changed}
    claims |= dict.fromkeys(_strings(work.get("mixed")), MIXED)
    return work | {"claims": claims}


def catch_up(project: Project, session: Session) -> None:
    """Make notes of the steps that no look had yet accounted for. The session is locked."""
    stored = project.store.read(sessions.session_file(session.id))
    if "watched" in stored:
        return  # Its steps made notes already.
    notes = _shell_notes(stored, ran_shell=session.turn.ran_shell)
    watched = {}
    for path in session.turn.edits:
        full_path = f"{project.root}/{path}"
        changed_since = files.changed_at(full_path) > session.seen
        notes.append(Note(session.seen, session.seen, edited=[path], cut_off=changed_since))
        watched[path] = marks.mark_of(full_path)
    for path in _claim_memory_files(project, session):
        watched[path] = marks.mark_of(f"{project.root}/{path}")
    for note in notes:
        notebook.append(project.store, session.id, note)
    session.turn.watch(watched, [])


def _shell_notes(stored: dict[str, Any], *, ran_shell: bool) -> list[Note]:
    """Each command was stored as "KIND START END". The first release stored only that one ran."""
    spans = _strings(stored.get("shell_times"))
    if "shell_times" not in stored and ran_shell:
        spans = [f"shell 0 {UNENDED}"]
    revisions = _strings(stored.get("revisions"))
    unstashes = "stash" in revisions
    notes = []
    for span in spans:
        try:
            kind, start, end = span.split()
            times = float(start), float(end)
        except ValueError:
            continue
        if all(0 <= time <= UNENDED for time in times):
            reach = _REACHES.get(kind, effects.ANYTHING)
            notes.append(Note(*times, reach, revisions=revisions, unstashes=unstashes))
    return notes


def _claim_memory_files(project: Project, session: Session) -> list[str]:
    """The session's commands wrote these memory files, but made no record of it."""
    name = sessions.work_file(session.id)
    work = project.store.read(name)
    changed = fastjson.table(work.get("uncommitted")).keys() - set(_strings(work.get("mixed")))
    own = [
        path
        for path in project.locations.memory_among(changed)
        if files.changed_at(f"{project.root}/{path}") <= session.seen
    ]
    if own and "claims" not in work:
        project.store.write(name, work | {"exact": [*_strings(work.get("exact")), *own]})
    return own


def _strings(value: object) -> list[str]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, str)]
