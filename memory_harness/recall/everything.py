"""The sources that only the `recall` command searches, beside those offered unasked."""

from __future__ import annotations

from memory_harness.checkpoints import formats, records
from memory_harness.errors import Fault
from memory_harness.journal import current, entries
from memory_harness.journal.story import Story
from memory_harness.memory.tasks import read as tasks
from memory_harness.merging import losers
from memory_harness.project.locations import ARCHIVE, STATE
from memory_harness.recall import chunks, sources
from memory_harness.recall.chunks import Chunk
from memory_harness.recall.sources import Source
from memory_harness.text import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memory_harness.project.project import Project


_COMMITS = 2_000


def everything(project: Project, skills: list[str]) -> list[Source]:
    locations = project.locations
    found = sources.offered(project) + _tasks(project)
    others = [*locations.memory_files(), locations.of("requirements"), *locations.other_progress()]
    others += [*map(locations.named, skills), *locations.texts_under(ARCHIVE)]
    taken = {source.name for source in found}
    plain = {f.name: f for f in others if f.name not in taken and not f.name.endswith(".toml")}
    found += [sources.of_file(file, chunks.of_prose) for file in plain.values()]
    return [
        *found,
        _lost_in_merges(project),
        _checkpoints(project),
        *_commits(project),
        *_journals(project),
    ]


def _tasks(project: Project) -> list[Source]:
    holders = [*project.locations.layers("tasks"), project.locations.of("features")]

    def cut(name: str, content: str) -> Iterator[Chunk]:
        texts = {file.name: file.read() for file in holders}
        for task in tasks.everything(project):
            quoted = f'"{task.id}"'
            if name == next((n for n in texts if quoted in texts[n]), holders[-1].name):
                said = "\n".join(
                    [f"Task {task.id} ({task.status}): {task.title}", *task.acceptance]
                )
                line = content.count("\n", 0, max(content.find(quoted), 0)) + 1
                yield Chunk(
                    name, line, redact.redact(said)[: 2 * chunks.SIZE], redact.redact(task.title)
                )

    stamps = "".join(file.stamp() for file in holders)
    return [sources.of_file(file, cut, stamps) for file in holders]


def _lost_in_merges(project: Project) -> Source:
    names = [f"{losers.FOLDER}/{name}" for name in project.store.names(losers.FOLDER)]

    def cut() -> Iterator[Chunk]:
        for name in names:
            content = (project.store.read_bytes(name) or b"").decode("utf-8", "replace")
            for chunk in chunks.of_prose(f"{STATE}/{name}", content):
                yield Chunk(chunk.path, chunk.line, f"[left out of a merge] {chunk.text}")

    return Source("/merges", str(names[-1:]), cut)


def _checkpoints(project: Project) -> Source:
    progress = project.locations.progress()

    def cut() -> Iterator[Chunk]:
        """Only what PROGRESS.md no longer says, and each thing once."""
        seen = {chunk.text for chunk in chunks.of_prose("", progress.read())}
        for sealed in reversed(formats.read_checkpoints(project.store)):
            path = f"{STATE}/checkpoints/{sealed.id}-checkpoint.json"
            for chunk in chunks.of_prose(path, sealed.progress):
                if chunk.text not in seen:
                    seen.add(chunk.text)
                    yield Chunk(path, 1, f"[checkpoint {sealed.time:%Y-%m-%d}] {chunk.text}")

    return Source("/checkpoints", f"{records.listing(project.store)[-1:]} {progress.stamp()}", cut)


def _commits(project: Project) -> list[Source]:
    repository = project.repository
    if repository is None:
        return []

    def cut() -> Iterator[Chunk]:
        for commit, _, message in repository.history(_COMMITS):
            for offset, piece in chunks.pieces(redact.redact(message)[: 5 * chunks.SIZE]):
                yield Chunk(f"commit:{commit[:10]}", 1 + offset, piece)

    try:
        return [Source("/commits", str(repository.run("rev-parse", "-q", "--verify", "HEAD")), cut)]
    except Fault:
        return []


def _journals(project: Project) -> list[Source]:
    def source(session_id: str) -> Source:
        name = entries.name_of(session_id)

        def cut() -> Iterator[Chunk]:
            found = current.read(project.store, session_id)
            lines = {entry.id: number for number, entry in enumerate(found, 1)}
            said = [(words.entry, "the user") for words in Story(found).words]
            said += [(e, f"the agent's {e.kind}") for e in found if e.kind in ("plan", "reply")]
            for entry, who in (pair for pair in said if not pair[0].origin and pair[0].text):
                question = f"{entry.about} " * (entry.kind == "answer")
                for _, piece in chunks.pieces(entry.text):
                    label = f"[journal {entry.time[:10]}, {who}] {question}"
                    yield Chunk(f"{STATE}/{name}", lines[entry.id], label + piece)

        return Source(f"/{name}", current.stamp(project.store, session_id), cut)

    return list(map(source, entries.session_ids(project.store) * project.config.bundle.requests))
