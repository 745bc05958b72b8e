"""Whether a decision or lesson may name a file that has just been edited.

Each edit runs this. What is said if one does is in `about_file`, which few edits have to load.
"""

from __future__ import annotations

from memory_harness import preload
from memory_harness.errors import Fault
from memory_harness.project import inventory
from memory_harness.system import deadline
from memory_harness.text import file_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Reply
    from memory_harness.project.file import File
    from memory_harness.project.project import Project
    from memory_harness.work.tracker import Tracker

_EXTRA = "recall at an edit"


def offer(project: Project, tracker: Tracker, event: Event, edits: list[str], reply: Reply) -> None:
    # A subagent has a context of its own, and not every host says which one it is.
    agent = (event.subagent_id or "subagent") if event.subagent else ""
    cycle = tracker.session.conversation.cycle
    first = [path for path in edits if not cycle.was_reminded(_topic(path), agent)]
    named: list[str] = deadline.extra(_EXTRA, lambda: _maybe_named(project, tracker, first), [])
    if not named:
        return
    preload.group("named-file", "recall.about_file")
    from memory_harness.recall import about_file

    tracker.end_batch()
    offers = about_file.Offers(project, event, tracker.session, agent, reply)
    dealt_with = deadline.extra(_EXTRA, lambda: offers.choose(named), named)
    with tracker.changing() as session:
        for topic in (*map(_topic, dealt_with), *offers.topics):
            session.conversation.cycle.remind(topic, agent)
    offers.give()


def _topic(path: str) -> str:
    return f"file:{path}"


def _maybe_named(project: Project, tracker: Tracker, paths: list[str]) -> list[str]:
    locations = project.locations
    sources = [*inventory.decision_files(locations), *locations.layers("lessons")]

    def collect() -> str:
        tracker.end_batch()  # Reading such a file may ask git.
        return _words_like_files(sources, project.root)

    # By path, because a `File`'s stamp may ask git too.
    words = project.store.cached("named-files", [file.path for file in sources], collect)
    prefix = project.checkout.prefix if project.checkout else ""

    def is_named(path: str) -> bool:
        """The cache has single words, so a path with a space in it is known by its last."""
        last_word = path.rpartition(" ")[2] or path
        return bool(file_names.names_of(last_word, words, prefix.rpartition(" ")[2]))

    return locations.work_among(list(filter(is_named, paths)))


def _words_like_files(sources: list[File], root: str) -> str:
    """As one string, which loads quicker than a list."""
    words: set[str] = set()
    for file in sources:
        try:
            words.update(file_names.comparable(file.read(), root).split())
        except Fault:
            continue  # The bundle reports it.
    return " ".join(sorted(filter(file_names.may_be_one, words)))
