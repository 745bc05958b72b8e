"""Offering the model, at a prompt, the entries that bear on it and that it has not seen."""

from typing import NamedTuple

from memory_harness.events import Event
from memory_harness.messages import fault_messages, recall_messages
from memory_harness.project.project import Project
from memory_harness.recall import index, relevance, shown, sources
from memory_harness.recall.index import Hit, Index
from memory_harness.system import deadline

MOST_BYTES = 8_000  # Under 4,000 tokens in any language.
_WAIT_SECONDS = 1.0
_INDEX_SECONDS = 1.2


class Offer(NamedTuple):
    text: str  # For the model.
    places: list[str]  # Where each entry is, as PATH:LINE.


def relevant_entries(project: Project, event: Event, session_id: str, room: int) -> Offer | None:
    """The best entries that fit in `room`, if there are any. They are noted as shown."""
    most = project.config.recall.entries
    hits = matches(project, event.prompt) if most and event.prompt.strip() else []
    if not hits:
        return None
    already_shown = shown.text(project.store, session_id)
    lines: list[str] = []
    places = []
    for hit in hits:
        words = " ".join(hit.offer.split())
        line = recall_messages.offered_entry(hit.place, words)
        whole = "\n".join([recall_messages.RECALLED, *lines, line])
        fits = len(whole.encode()) <= MOST_BYTES and event.host.size(whole) <= room
        if len(lines) < most and fits and not shown.has(already_shown, words):
            lines.append(line)
            places.append(hit.place)
            already_shown += line
    if not lines:
        return None
    shown.note(project.store, session_id, "\n".join(lines))
    return Offer("\n".join([recall_messages.RECALLED, *lines]), places)


def matches(project: Project, prompt: str) -> list[Hit]:
    def search(opened: Index) -> list[Hit]:
        offered = sources.offered(project)
        names = {source.name for source in offered}

        def update() -> None:
            opened.follow(offered, names, complete=False)

        deadline.limited(fault_messages.INDEXING, update, None, _INDEX_SECONDS)
        return relevance.well_matched(opened, prompt)

    return index.using(project.store, search, _WAIT_SECONDS)
