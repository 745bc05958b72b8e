"""The sources that only the `recall` command searches, beside those offered unasked."""

from __future__ import annotations

from collections.abc import Iterator

from memory_harness.checkpoints import formats, records
from memory_harness.errors import Fault
from memory_harness.journal import current, entries
from memory_harness.journal.entry import Entry
from memory_harness.journal.story import Story
from memory_harness.memory.tasks import read as tasks
from memory_harness.messages import recall_messages
from memory_harness.project import inventory
from memory_harness.project.locations import ARCHIVE, STATE
from memory_harness.project.project import Project
from memory_harness.recall import chunks, sources
from memory_harness.recall.chunks import Chunk
from memory_harness.recall.sources import Source
from memory_harness.rules import places
from memory_harness.state import history
from memory_harness.text import redact

_COMMITS = 2_000


def everything(project: Project, skills: list[str]) -> list[Source]:
    """A source that is no file has a name that begins with a slash."""
    structured = sources.offered(project) + _tasks(project)
    return [
        *structured,
        *_other_files(project, skills, {source.name for source in structured}),
        _lost_in_merges(project),
        _checkpoints(project),
        *_commits(project),
        *_journals(project),
    ]


def _other_files(project: Project, skills: list[str], taken: set[str]) -> list[Source]:
    locations = project.locations
    files = [
        *inventory.memory_files(locations),
        places.local(project),
        places.of_user(),
        locations.file_for("requirements"),
        *inventory.other_progress(locations),
    ]
    files += [*map(locations.named, skills), *inventory.texts_under(locations, ARCHIVE)]
    by_name = {file.name: file for file in files}
    return [
        sources.of_file(file, chunks.of_prose)
        for name, file in by_name.items()
        if name not in taken and not name.endswith(".toml")
    ]


def _tasks(project: Project) -> list[Source]:
    files = [*project.locations.layers("tasks"), project.locations.file_for("features")]

    def cut(name: str, content: str) -> Iterator[Chunk]:
        """A task belongs to the first file that has its id, or else to the feature list."""
        texts = {file.name: file.read() for file in files}
        for task in tasks.everything(project):
            quoted_id = f'"{task.id}"'
            home = next((other for other in texts if quoted_id in texts[other]), files[-1].name)
            if name == home:
                heading = recall_messages.task(task.id, task.status, task.title)
                text = redact.redact("\n".join([heading, *task.acceptance]))
                line = content.count("\n", 0, max(content.find(quoted_id), 0)) + 1
                yield Chunk(name, line, text[: 2 * chunks.SIZE], redact.redact(task.title))

    stamps = "".join(file.stamp() for file in files)
    return [sources.of_file(file, cut, stamps) for file in files]


def _lost_in_merges(project: Project) -> Source:
    names = [kept.name for kept in history.versions(project.store, history.LOST_IN_MERGE)]

    def cut() -> Iterator[Chunk]:
        for name in names:
            content = (project.store.read_bytes(name) or b"").decode("utf-8", "replace")
            for chunk in chunks.of_prose(f"{STATE}/{name}", content):
                yield Chunk(chunk.path, chunk.line, recall_messages.from_merge(chunk.text))

    return Source("/merges", str(names[-1:]), cut)


def _checkpoints(project: Project) -> Source:
    progress = project.locations.progress()

    def cut() -> Iterator[Chunk]:
        """Only what PROGRESS.md no longer says, and each thing once."""
        seen = {chunk.text for chunk in chunks.of_prose("", progress.read())}
        for sealed in reversed(formats.read_checkpoints(project.store)):
            path = f"{STATE}/checkpoints/{sealed.id}-checkpoint.json"
            day = f"{sealed.time:%Y-%m-%d}"
            for chunk in chunks.of_prose(path, sealed.progress):
                if chunk.text not in seen:
                    seen.add(chunk.text)
                    yield Chunk(path, 1, recall_messages.from_checkpoint(day, chunk.text))

    return Source("/checkpoints", f"{records.listing(project.store)[-1:]} {progress.stamp()}", cut)


def _commits(project: Project) -> list[Source]:
    repository = project.repository
    if repository is None:
        return []

    def cut() -> Iterator[Chunk]:
        for commit, _, message in repository.latest_commits(_COMMITS):
            for offset, piece in chunks.pieces(redact.redact(message)[: 5 * chunks.SIZE]):
                yield Chunk(f"commit:{commit[:10]}", 1 + offset, piece)

    try:
        head = repository.run("rev-parse", "-q", "--verify", "HEAD")
    except Fault:
        return []
    return [Source("/commits", str(head), cut)]


def _journals(project: Project) -> list[Source]:
    if not project.config.bundle.requests:
        return []
    return [_journal(project, session_id) for session_id in entries.session_ids(project)]


def _journal(project: Project, session_id: str) -> Source:
    name = entries.name_of(session_id)

    def cut() -> Iterator[Chunk]:
        journal = current.for_session_id(project, session_id)
        lines = {entry.id: number for number, entry in enumerate(journal, 1)}
        users = [words.entry for words in Story(journal).words]
        agents = [entry for entry in journal if entry.kind in ("plan", "reply")]
        for entry in users + agents:
            if entry.text and not entry.origin:  # What was carried over is found at its origin.
                for _, piece in chunks.pieces(entry.text):
                    yield Chunk(f"{STATE}/{name}", lines[entry.id], _labelled(entry, piece))

    return Source(f"/{name}", current.stamp(project, session_id), cut)


def _labelled(entry: Entry, piece: str) -> str:
    day = entry.time[:10]
    if entry.kind in ("plan", "reply"):
        return recall_messages.from_agent(day, entry.kind, piece)
    if entry.kind == "answer":
        return recall_messages.from_user(day, f"{entry.about} {piece}")  # With its question.
    return recall_messages.from_user(day, piece)
