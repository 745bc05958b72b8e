"""Offering the model, at a prompt, the entries that bear on it and that it has not seen."""

from __future__ import annotations

from memory_harness import fastjson, messages, text
from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project import Project
    from memory_harness.recall.index import Hit, Index
    from memory_harness.scene import Scene

MOST_BYTES = 8_000  # Under 4,000 tokens in any language.
_REMEMBERED = 200_000
_WAIT_SECONDS = 1.0


def _shown(scene: Scene) -> str:
    stored = scene.project.store.read(f"sessions/{scene.session.id}.shown.json")
    return fastjson.text(stored.get("text"))


def note_shown(scene: Scene, content: str, *, afresh: bool = False) -> None:
    """Remember what the model has been given in this cycle."""
    said = ("" if afresh else _shown(scene)) + " " + " ".join(content.split())
    try:
        scene.project.store.write(
            f"sessions/{scene.session.id}.shown.json", {"text": said[-_REMEMBERED:]}
        )
    except (OSError, Fault):
        pass  # Saving the session reports unwritable state.


def matches(project: Project, prompt: str) -> list[Hit]:
    from memory_harness.recall import index, relevance, sources

    def search(opened: Index) -> list[Hit]:
        found = sources.offered(project)
        opened.follow(found, {source.name for source in found}, complete=False)
        return relevance.well_matched(opened, prompt)

    return index.using(project.store, search, _WAIT_SECONDS)


def _is_in(shown: str, offer: str) -> bool:
    """The bundle gives a decision more briefly than an offer does, but starts it the same way."""
    line = " ".join(offer.split())
    return (line[:80] if line.startswith("[") else line) in shown


def relevant_entries(scene: Scene) -> None:
    most, prompt, host = scene.config.recall.entries, scene.event.prompt, scene.host
    if not most or not prompt.strip():
        return
    try:
        hits = matches(scene.project, prompt)
    except Fault as fault:
        scene.faults.append(f"nothing was recalled: {fault}")
        return
    shown = _shown(scene) if hits else ""
    lines: list[str] = []
    room = host.limit - host.size("\n\n".join(scene.verdict.context)) - 10
    for hit in hits:
        line = f"- ({text.path_name(hit.path)}:{hit.line}) {' '.join(hit.offer.split())}"
        whole = "\n".join([messages.RECALLED, *lines, line])
        fits = len(whole.encode()) <= MOST_BYTES and host.size(whole) <= room
        if len(lines) < most and fits and not _is_in(shown, hit.offer):
            lines.append(line)
            shown += line
    if lines:
        scene.verdict.context.append("\n".join([messages.RECALLED, *lines]))
        note_shown(scene, "\n".join(lines))
        scene.log("recall", " ".join(line.partition(")")[0][3:] for line in lines))
