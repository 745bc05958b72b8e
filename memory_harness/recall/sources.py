"""Everything that can be recalled. A source is read and cut only when its stamp has changed."""

from __future__ import annotations

import os

from memory_harness import files, places, redact
from memory_harness.errors import Fault
from memory_harness.memory import superseded
from memory_harness.project import ARCHIVE, NOTES, USER_PREFERENCES
from memory_harness.recall import chunks
from memory_harness.recall.chunks import Chunk
from memory_harness.store import FOLDER as STATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from memory_harness.project import Project

    Cutter = Callable[[str, str], Iterator[Chunk]]

MOST_FILES = 2_000
_COMMITS = 2_000
_TEXT_FILES = (".md", ".markdown", ".txt", ".rst", ".log", ".json")


class Source:
    def __init__(self, name: str, stamp: str, cut: Callable[[], Iterator[Chunk]]) -> None:
        self.name = name
        self.stamp = stamp
        self.cut = cut


def _file(project: Project, name: str, cut: Cutter, depends_on: str = "") -> Source:
    stamp = files.stamp(os.path.join(project.root, name)) + files.digest(depends_on)
    return Source(name, stamp, lambda: cut(name, project.read(name)))


def files_under(project: Project, folder: str) -> list[str]:
    found: list[str] = []
    if project.relative(folder):
        for place, folders, names in os.walk(f"{project.root}/{folder}"):
            folders.sort()
            inside = place[len(project.root) + 1 :]
            chosen = (n for n in sorted(names) if n.lower().endswith(_TEXT_FILES) and n[0] != ".")
            found += [f"{inside}/{name}" for name in chosen if name.isprintable()]
            if len(found) > MOST_FILES:
                raise Fault(f"{folder} has over {MOST_FILES:,} files. Merge or remove some.")
    return found


def offered(project: Project) -> list[Source]:
    """What may be put to the model unasked. Finding these needs no git."""
    paths, replaced = project.config.paths, superseded.ids(project)
    listed = [*map(project.spelling, (paths.lessons, paths.preferences))]
    listed.append(places.user_config(USER_PREFERENCES))

    def of_decisions(name: str, content: str) -> Iterator[Chunk]:
        return chunks.of_decisions(name, content, replaced)

    return [
        *(_file(project, name, of_decisions, str(replaced)) for name in project.decision_files()),
        *(_file(project, name, chunks.of_list) for name in listed),
        *(_file(project, name, chunks.of_note) for name in files_under(project, NOTES)),
    ]


def everything(project: Project, skills: list[str]) -> list[Source]:
    sources = offered(project) + _tasks(project)
    names = [*project.memory_files(), project.spelling(project.config.paths.requirements)]
    names += skills + files_under(project, ARCHIVE)
    taken = {source.name for source in sources}
    plain = (n for n in dict.fromkeys(names) if n not in taken and not n.endswith(".toml"))
    sources += [_file(project, name, chunks.of_prose) for name in plain]
    return [*sources, _checkpoints(project), *_commits(project)]


def _tasks(project: Project) -> list[Source]:
    from memory_harness.memory import tasks

    own, listed = project.config.paths.tasks, project.config.paths.features

    def cut(name: str, content: str) -> Iterator[Chunk]:
        kept = {task.id for task in tasks.load(project).tasks}
        for task in tasks.everything(project):
            if name == (own if task.id in kept else listed):
                said = "\n".join(
                    [f"Task {task.id} ({task.status}): {task.title}", *task.acceptance]
                )
                line = content.count("\n", 0, max(content.find(f'"{task.id}"'), 0)) + 1
                yield Chunk(
                    name, line, redact.redact(said)[: 2 * chunks.SIZE], redact.redact(task.title)
                )

    both = str([files.stamp(path) for path in project.stamped([own, listed])])
    return [_file(project, name, cut, both) for name in (own, listed)]


def _checkpoints(project: Project) -> Source:
    from memory_harness.state import checkpoints, formats

    def cut() -> Iterator[Chunk]:
        """Only what PROGRESS.md no longer says, and each thing once."""
        seen = {chunk.text for chunk in chunks.of_prose("", project.read(project.progress))}
        for sealed in reversed(formats.read_checkpoints(project.store)):
            path = f"{STATE}/checkpoints/{sealed.id}-checkpoint.json"
            for chunk in chunks.of_prose(path, sealed.progress):
                if chunk.text not in seen:
                    seen.add(chunk.text)
                    yield Chunk(path, 1, f"[checkpoint {sealed.time:%Y-%m-%d}] {chunk.text}")

    latest, (progress,) = (
        checkpoints.listing(project.store)[-1:],
        project.stamped([project.progress]),
    )
    return Source("/checkpoints", f"{latest} {files.stamp(progress)}", cut)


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
