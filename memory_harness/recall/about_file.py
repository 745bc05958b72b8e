"""Offering the model, at a file's first edit, the decisions and lessons that name that file."""

from collections.abc import Iterator
from typing import NamedTuple

from memory_harness.errors import Fault
from memory_harness.events import Event, Reply
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.decisions.facts import by_date
from memory_harness.messages import recall_messages
from memory_harness.project.project import Project
from memory_harness.recall import chunks, shown
from memory_harness.session.session import Session
from memory_harness.system import files
from memory_harness.text import display, file_names

_MOST_FOR_A_FILE = 2
_MOST_FILES = 3  # In one step. Any others have their turn at their next edit.
_LONGEST = 300
_LEAD = 80  # How much of a long entry is quoted before the file's name.


class _Entry(NamedTuple):
    place: str
    date: str
    title: str  # Empty for a lesson.
    text: str
    offer: str  # On one line. A decision's has its id in front, and may be only its gist.
    heading: str = ""  # The one above a lesson.

    def topic(self) -> str:
        return f"entry:{files.digest(self.offer)}"


class Offers:
    """Those of one step. They are chosen, then counted as made in the session, and then given."""

    def __init__(
        self, project: Project, event: Event, session: Session, agent: str, reply: Reply
    ) -> None:
        self._project = project
        self._event = event
        self._session = session
        self._agent = agent
        self._reply = reply
        self._texts: list[str] = []
        self._places: list[str] = []
        self._listing: list[str] | None = None
        self._seen = "" if agent else shown.text(project.store, session.id)
        self.topics: list[str] = []

    def choose(self, paths: list[str]) -> list[str]:
        """Returns the paths about which nothing is left to say in this cycle."""
        most = min(self._project.config.recall.entries, _MOST_FOR_A_FILE)
        entries = _newest_first(self._project)
        host = self._event.host
        dealt_with: list[str] = []
        for path in paths:
            chosen = list(self._news(path, entries))[:most]
            if chosen:
                lines = [recall_messages.offered_entry(one.place, words) for one, words in chosen]
                text = recall_messages.about_file(display.path_name(path), lines)
                whole = "\n\n".join([*self._reply.context, *self._texts, text])
                if len(self._texts) == _MOST_FILES or host.size(whole) > host.limit:
                    break
                self._texts.append(text)
                self._places += [entry.place for entry, _ in chosen]
                self.topics += [entry.topic() for entry, _ in chosen]
            dealt_with.append(path)
        return dealt_with

    def give(self) -> None:
        if not self._texts:
            return
        self._reply.tell_model(*self._texts)
        self._reply.log("recall", " ".join(self._places))
        if not self._agent:
            shown.note(self._project.store, self._session.id, " ".join(self._texts))

    def _news(self, path: str, entries: list[_Entry]) -> Iterator[tuple[_Entry, str]]:
        """Each entry that names the file and that the model lacks, with what to quote of it."""
        cycle = self._session.conversation.cycle
        said = set(self.topics)
        for entry in entries:
            names = self._names_in(f"{entry.heading}\n{entry.text}", path)
            if not names or entry.topic() in said or cycle.was_reminded(entry.topic(), self._agent):
                continue
            # There is none if only the entry's keywords or heading name the file.
            lines = chunks.without_keywords(entry.text).split("\n")
            naming = [line.lstrip("#-* ") for line in lines if self._names_in(line, path)]
            if self._has_seen(entry, naming, path):
                continue
            if any(self._means(name, path) for name in names):
                said.add(entry.topic())
                yield entry, self._quoted(entry, naming, path)

    def _names_in(self, text: str, path: str) -> dict[str, int]:
        project = self._project
        prefix = project.checkout.prefix if project.checkout else ""
        return file_names.names_of(path, file_names.comparable(text, project.root), prefix)

    def _has_seen(self, entry: _Entry, naming: list[str], path: str) -> bool:
        """The bundle has some decisions by title or gist, which may say nothing of the file."""
        if shown.has(self._seen, entry.offer) and (not naming or self._names_in(entry.offer, path)):
            return True
        parts = [entry.title, *naming]
        return bool(entry.title and naming) and all(shown.has(self._seen, part) for part in parts)

    def _means(self, name: str, path: str) -> bool:
        """People shorten paths. `cart.py` means src/cart.py if no other file is called that."""
        if name == path:
            return True
        if self._listing is None:
            repository = self._project.repository
            self._listing = repository.unignored_files() if repository else []
        return {one for one in self._listing if f"/{one}".endswith(f"/{name}")} == {path}

    def _quoted(self, entry: _Entry, naming: list[str], path: str) -> str:
        """A long entry is given by its title and the words around the file's name."""
        if self._names_in(entry.heading, path):
            return display.clip(f"{entry.heading}: {entry.offer}", _LONGEST)
        is_short = len(entry.offer) <= _LONGEST
        start = entry.offer if is_short else entry.offer[: _LONGEST - _LEAD]
        if not naming or self._names_in(start, path):
            return display.clip(entry.offer, _LONGEST)
        line = " ".join(naming[0].split())
        at = min(self._names_in(line, path).values(), default=0)
        opening = display.clip(entry.title or entry.offer, _LEAD).removesuffix("…")
        return display.clip(f"{opening} … {line[_start_before(line, at) :]}", _LONGEST)


def _start_before(line: str, at: int) -> int:
    """A little before that place, and at the start of a word if there is one."""
    if at <= _LEAD:
        return 0
    return max(line.find(" ", at - _LEAD, at) + 1, at - _LEAD)


def _newest_first(project: Project) -> list[_Entry]:
    decisions = [
        _Entry(_place(one.path, one.start + 1), one.date, one.title, one.text, one.summary())
        for one in decided.in_force(project)
    ]
    lessons = []
    for file in project.locations.layers("lessons"):
        try:
            listed = list(chunks.of_list(file.name, file.read()))
        except Fault:
            continue  # The bundle reports it.
        for one in listed:
            offer = " ".join(one.offer.split()).removeprefix("- ")
            place = _place(one.path, one.line)
            lessons.append(_Entry(place, one.date, "", one.text, offer, one.heading))
    return by_date([decisions, lessons])[::-1]


def _place(path: str, line: int) -> str:
    return f"{display.path_name(path)}:{line}"
