"""Everything that can be recalled, cut into chunks."""

from __future__ import annotations

import os

from memory_harness import files, places, redact
from memory_harness.errors import Fault
from memory_harness.memory import superseded
from memory_harness.project import ARCHIVE, NOTES, USER_PREFERENCES
from memory_harness.store import FOLDER as STATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from memory_harness.memory.markdown import Unit
    from memory_harness.project import Project

CHUNK = 800
MOST_FILES = 2_000
_COMMITS = 2_000
_TEXT_FILES = (".md", ".markdown", ".txt", ".rst", ".log", ".json")


class Chunk:
    def __init__(self, path: str, line: int, text: str, head: str = "", offer: str = "") -> None:
        self.path = path
        self.line = line
        self.text = text
        # What it is about, which counts for more; then any rejected options, one a line.
        self.head = head
        self.offer = offer  # How it is put to the model unasked; empty if it never is.


class Source:
    def __init__(self, name: str, stamp: str, cut: Callable[[], Iterator[Chunk]]) -> None:
        self.name = name
        self.stamp = stamp
        self.cut = cut


def _pieces(content: str) -> Iterator[tuple[int, str]]:
    """Text in pieces of about CHUNK characters, each with its offset in lines."""
    offset = 0
    while len(content) > CHUNK * 5 // 4:
        breaks = (content.rfind(mark, CHUNK // 2, CHUNK) for mark in ("\n", ". ", "。", " "))
        end = next((at + 1 for at in breaks if at > 0), CHUNK)
        yield offset, content[:end].strip()
        offset, content = offset + content.count("\n", 0, end), content[end:]
    yield offset, content.strip()


def _decisions(name: str, content: str, replaced: list[str]) -> Iterator[Chunk]:
    from memory_harness.memory import decisions

    found = decisions.parse(content, name, replaced)
    for decision in found:
        head = "\n".join([decision.title[:200], *decisions.rejected_options(decision)])
        label = "[superseded] " if decision.superseded else ""
        offer = "" if decision.superseded else decision.summary(scale=2)
        for offset, piece in _pieces(decision.text):
            named = "" if decision.id in piece else f"[{decision.id}] "
            yield Chunk(name, decision.start + 1 + offset, label + named + piece, head, offer)
    yield from _prose(name, decisions.prose_between(content, found))


def _prose(
    name: str, content: str, *, offered: bool = False, by_item: bool = False
) -> Iterator[Chunk]:
    from memory_harness.memory import markdown

    groups: list[list[Unit]] = []
    size = 0
    for unit in markdown.parse(content):
        if unit.kind == "heading":
            continue
        size += len(unit.text)
        apart = not groups or groups[-1][0].parents != unit.parents or by_item
        if apart or size > CHUNK:
            groups.append([])
            size = len(unit.text)
        groups[-1].append(unit)
    for group in groups:
        titles = [parent.title for parent in group[0].parents if parent.level > by_item][-2:]
        for offset, piece in _pieces("\n".join(unit.text for unit in group)):
            said = f"{titles[-1]}: {piece}" if titles and not by_item else piece
            head = " ".join(piece.split() if by_item else titles)
            yield Chunk(name, group[0].start + 1 + offset, said, head, piece if offered else "")


def _tasks(project: Project, name: str, content: str) -> Iterator[Chunk]:
    from memory_harness.memory import tasks

    own = name == project.config.paths.tasks
    kept = {task.id for task in tasks.load(project).tasks}
    for task in (task for task in tasks.everything(project) if (task.id in kept) == own):
        said = "\n".join([f"Task {task.id} ({task.status}): {task.title}", *task.acceptance])
        line = content.count("\n", 0, max(content.find(f'"{task.id}"'), 0)) + 1
        yield Chunk(name, line, redact.redact(said)[: 2 * CHUNK], redact.redact(task.title))


def _file(project: Project, name: str, cut: Callable[[str, str], Iterator[Chunk]]) -> Source:
    stamp = files.stamp(os.path.join(project.root, name))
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
    paths = project.config.paths
    listed = [*map(project.spelling, (paths.lessons, paths.preferences))]
    replaced = superseded.ids(project)
    decided = [
        _file(project, n, lambda n, c: _decisions(n, c, replaced)) for n in project.decision_files()
    ]
    for source in decided:
        source.stamp += files.digest(str(replaced))
    listed.append(places.user_config(USER_PREFERENCES))
    return [
        *decided,
        *(_file(project, n, lambda n, c: _prose(n, c, offered=True, by_item=True)) for n in listed),
        *(
            _file(project, n, lambda n, c: _prose(n, c, offered=True))
            for n in files_under(project, NOTES)
        ),
    ]


def everything(project: Project, skills: list[str]) -> list[Source]:
    paths, sources = project.config.paths, offered(project)
    sources += [
        _file(project, n, lambda n, c: _tasks(project, n, c)) for n in (paths.tasks, paths.features)
    ]
    for source in sources[-2:]:  # Each of the two files bears on how the other reads.
        source.stamp = " ".join(map(files.stamp, project.stamped([paths.tasks, paths.features])))
    names = [*project.memory_files(), project.spelling(paths.requirements), *skills]
    names += files_under(project, ARCHIVE)
    taken = {source.name for source in sources}
    plain = (n for n in dict.fromkeys(names) if n not in taken and not n.endswith(".toml"))
    sources += [_file(project, name, _prose) for name in plain]
    return [*sources, _checkpoints(project), *_commits(project)]


def _checkpoints(project: Project) -> Source:
    from memory_harness.state import checkpoints, formats

    def cut() -> Iterator[Chunk]:
        """Only what PROGRESS.md no longer says, and each thing once."""
        seen = {chunk.text for chunk in _prose("", project.read(project.progress))}
        for sealed in reversed(formats.read_checkpoints(project.store)):
            for chunk in _prose(
                f"{STATE}/checkpoints/{sealed.id}-checkpoint.json", sealed.progress
            ):
                if chunk.text not in seen:
                    seen.add(chunk.text)
                    yield Chunk(chunk.path, 1, f"[checkpoint {sealed.time:%Y-%m-%d}] {chunk.text}")

    names = checkpoints.listing(project.store)
    return Source(
        "/checkpoints", f"{names[-1:]} {files.stamp(project.path(project.progress))}", cut
    )


def _commits(project: Project) -> list[Source]:
    repository = project.repository
    if repository is None:
        return []

    def cut() -> Iterator[Chunk]:
        for commit, _, message in repository.history(_COMMITS):
            for offset, piece in _pieces(redact.redact(message)[: 5 * CHUNK]):
                yield Chunk(f"commit:{commit[:10]}", 1 + offset, piece)

    try:
        return [Source("/commits", str(repository.run("rev-parse", "-q", "--verify", "HEAD")), cut)]
    except Fault:
        return []
