"""The sources that only the `recall` command searches, beside those offered unasked."""

from __future__ import annotations

from collections.abc import Iterator

from memory_harness.checkpoints import formats, records
from memory_harness.errors import Fault
from memory_harness.memory import markdown
from memory_harness.memory.tasks import read as tasks
from memory_harness.messages import recall_messages
from memory_harness.project import inventory
from memory_harness.project.file import Inheriting
from memory_harness.project.locations import ARCHIVE, STATE
from memory_harness.project.project import Project
from memory_harness.recall import chunks, journals, sources
from memory_harness.recall.chunks import HISTORY, IN_FORCE, Chunk
from memory_harness.recall.sources import Source
from memory_harness.rules import book, bracket, places, reading
from memory_harness.state import history
from memory_harness.system import files
from memory_harness.text import display, redact

_COMMITS = 2_000


def everything(project: Project, skills: list[str]) -> list[Source]:
    """A source that is no file has a name that begins with a slash."""
    found = [
        *sources.offered(project),
        *_rules(project),
        *_tasks(project),
        _progress(project),
        *_other_files(project, skills),
        _lost_in_merges(project),
        _checkpoints(project),
        *_commits(project),
        *journals.of_clone(project),
    ]
    by_name: dict[str, Source] = {}
    for source in found:
        by_name.setdefault(source.name, source)  # A file with two roles is read for the first.
    return list(by_name.values())


def _other_files(project: Project, skills: list[str]) -> list[Source]:
    locations = project.locations
    current = [
        *inventory.memory_files(locations),
        locations.file_for("requirements"),
        *map(locations.named, skills),
    ]
    own = [
        one for one in current if not (isinstance(one, Inheriting) or one.name.endswith(".toml"))
    ]
    past = inventory.other_progress(locations)
    archived = inventory.texts_under(locations, ARCHIVE)
    return [
        *(sources.of_file(file, chunks.of_prose) for file in own),
        *(sources.of_file(file, _of_past_progress, "history") for file in past),
        *(sources.of_file(file, _of_archive, "history") for file in archived),
    ]


def _of_past_progress(name: str, content: str) -> Iterator[Chunk]:
    """Item by item, so that one which many versions have is known for a copy."""
    return (chunk._replace(standing=HISTORY) for chunk in chunks.of_units(name, content))


def _of_archive(name: str, content: str) -> Iterator[Chunk]:
    return (chunk._replace(standing=HISTORY) for chunk in chunks.of_prose(name, content))


def _progress(project: Project) -> Source:
    def cut(name: str, content: str) -> Iterator[Chunk]:
        """Of a dated log, only the latest day is in force."""
        found = list(chunks.of_prose(name, content))
        latest = max((chunk.date for chunk in found), default="")
        for chunk in found:
            yield chunk if chunk.date in ("", latest) else chunk._replace(standing=HISTORY)

    file = project.locations.progress()
    # A branch that has written none reads another's, and only that one can be opened.
    return sources.of_file(file.source if isinstance(file, Inheriting) else file, cut, "in force")


def _rules(project: Project) -> list[Source]:
    """The rules in older places, such as a preference, are found with the rest of their file."""
    current = book.load(project)
    in_force = {rule.id: rule for rule in current.rules}
    elsewhere = [rule for rule in in_force.values() if rule.is_elsewhere]

    def cut(name: str, content: str) -> Iterator[Chunk]:
        """Without a rule that another branch has dropped or changed."""
        lines = content.split("\n")
        dates = {}
        for rule, numbers in reading.with_lines(content):
            if rule.is_like(in_force.get(rule.id)):
                dates[numbers.start + 1] = rule.date
            else:
                lines[numbers.start : numbers.stop] = [""] * len(numbers)
        for chunk in chunks.of_units(name, "\n".join(lines)):
            date = dates.get(chunk.line) or chunk.date
            text = chunk.text.removeprefix("Rules: ")  # The file's title adds nothing to the label.
            yield chunk._replace(text=text, label=recall_messages.RULE, date=date)

    def cut_elsewhere() -> Iterator[Chunk]:
        for rule in elsewhere:
            yield Chunk(
                f"rule:{rule.id}",
                1,
                redact.redact(bracket.written(rule)),
                date=rule.date,
                label=recall_messages.RULE_FROM_ELSEWHERE,
                command="memory-harness rule list",
            )

    listed = [*project.locations.layers("rules"), places.local(project), places.of_user()]
    stamp = f"{current.digest} {[rule.id for rule in elsewhere]}"
    return [
        *(sources.of_file(file, cut, current.digest) for file in listed),
        Source("/rules", stamp, cut_elsewhere),
    ]


def _tasks(project: Project) -> list[Source]:
    listed = [*project.locations.layers("tasks"), project.locations.file_for("features")]

    def cut(name: str, content: str) -> Iterator[Chunk]:
        """A task belongs to the first file that has its id, or else to the feature list."""
        texts = {file.name: file.read() for file in listed}
        for task in tasks.everything(project):
            quoted_id = f'"{task.id}"'
            home = next((other for other in texts if quoted_id in texts[other]), listed[-1].name)
            if name == home:
                heading = recall_messages.task(task.id, task.status, task.title)
                text = redact.redact("\n".join([heading, *task.acceptance]))
                line = content.count("\n", 0, max(content.find(quoted_id), 0)) + 1
                yield Chunk(
                    name,
                    line,
                    text[: 2 * chunks.SIZE],
                    redact.redact(task.title),
                    standing=HISTORY if task.status == "done" else IN_FORCE,
                    date=markdown.date_in(task.closed or task.created),
                )

    stamps = "".join(file.stamp() for file in listed)
    return [sources.of_file(file, cut, stamps) for file in listed]


def _lost_in_merges(project: Project) -> Source:
    versions = history.versions(project.store, history.LOST_IN_MERGE)

    def cut() -> Iterator[Chunk]:
        for kept in versions:
            content = history.text_of(project.store, kept)
            date = display.timestamp(kept.time)
            for chunk in _of_past_progress(f"{STATE}/{kept.name}", content):
                yield chunk._replace(date=date, label=recall_messages.FROM_MERGE)

    return Source("/merges", files.digest(str(versions)), cut)


def _checkpoints(project: Project) -> Source:
    def cut() -> Iterator[Chunk]:
        """A checkpoint mostly repeats the last, so each item is taken from the first to have it."""
        seen = set()
        for sealed in formats.read_checkpoints(project.store):
            path = f"{STATE}/checkpoints/{sealed.id}-checkpoint.json"
            date = display.timestamp(sealed.time.timestamp())
            label = recall_messages.from_checkpoint(display.day(date))
            for chunk in _of_past_progress(path, sealed.progress):
                if chunk.text not in seen:
                    seen.add(chunk.text)
                    yield chunk._replace(line=1, date=date, label=label)

    return Source("/checkpoints", files.digest(str(records.listing(project.store))), cut)


def _commits(project: Project) -> list[Source]:
    repository = project.repository
    if repository is None:
        return []

    def cut() -> Iterator[Chunk]:
        for commit, moment, message in repository.latest_commits(_COMMITS):
            date = display.timestamp(moment)
            for offset, piece in chunks.pieces(redact.redact(message)[: 5 * chunks.SIZE]):
                yield Chunk(
                    f"commit:{commit[:10]}",
                    1 + offset,
                    piece,
                    standing=HISTORY,
                    date=date,
                    command=f"git show {commit[:10]}",
                )

    try:
        head = repository.run("rev-parse", "-q", "--verify", "HEAD")
    except Fault:
        return []
    return [Source("/commits", str(head), cut)]
