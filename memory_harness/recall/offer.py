"""Offering the model, at a prompt, the entries that bear on it and that it has not seen."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.messages import bundle_messages, fault_messages
from memory_harness.system import deadline
from memory_harness.text import display, fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.project.store import Store
    from memory_harness.recall.index import Hit, Index

MOST_BYTES = 8_000  # Under 4,000 tokens in any language.
_REMEMBERED = 200_000
_WAIT_SECONDS = 1.0
_INDEX_SECONDS = 1.2


def _shown(store: Store, session_id: str) -> str:
    stored = store.read(f"sessions/{session_id}.shown.json")
    return fastjson.text(stored.get("text"))


def note_shown(store: Store, session_id: str, content: str, *, afresh: bool = False) -> None:
    """Remember what the model has been given in this cycle."""
    said = ("" if afresh else _shown(store, session_id)) + " " + " ".join(content.split())
    try:
        store.write(f"sessions/{session_id}.shown.json", {"text": said[-_REMEMBERED:]})
    except Fault:
        pass  # Saving the session reports unwritable state.


def matches(project: Project, prompt: str) -> list[Hit]:
    from memory_harness.recall import index, relevance, sources  # SQLite, for prompts alone.

    def search(opened: Index) -> list[Hit]:
        found = sources.offered(project)
        names = {source.name for source in found}

        def follow() -> None:
            opened.follow(found, names, complete=False)

        deadline.limited(fault_messages.INDEXING, follow, None, _INDEX_SECONDS)
        return relevance.well_matched(opened, prompt)

    return index.using(project.store, search, _WAIT_SECONDS)


def _is_in(shown: str, offer: str) -> bool:
    """An offer of a decision has its id in front, which the bundle has only if the file does."""
    line = " ".join(offer.split())
    return (line.partition("] ")[2] if line.startswith("[") else line) in shown


def relevant_entries(project: Project, event: Event, session_id: str, room: int) -> list[str]:
    """Lines to offer, which with their heading fit in `room`. They are noted as shown."""
    most = project.config.recall.entries
    hits = matches(project, event.prompt) if most and event.prompt.strip() else []
    shown = _shown(project.store, session_id) if hits else ""
    lines: list[str] = []
    for hit in hits:
        line = f"- ({display.path_name(hit.path)}:{hit.line}) {' '.join(hit.offer.split())}"
        whole = "\n".join([bundle_messages.RECALLED, *lines, line])
        fits = len(whole.encode()) <= MOST_BYTES and event.host.size(whole) <= room
        if len(lines) < most and fits and not _is_in(shown, hit.offer):
            lines.append(line)
            shown += line
    if lines:
        note_shown(project.store, session_id, "\n".join(lines))
    return lines


def places(lines: list[str]) -> str:
    return " ".join(line.partition(")")[0][3:] for line in lines)
