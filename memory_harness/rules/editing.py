"""Adding a rule to its file, and taking one out of every place that has it."""

import contextlib
import os
from collections.abc import Iterator

from memory_harness.errors import Fault
from memory_harness.memory import amendments, writing
from memory_harness.memory.markdown import given
from memory_harness.messages import rule_messages
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.rules import book, bracket, following, older, places, reading, record
from memory_harness.rules.in_git import History
from memory_harness.rules.rule import LOCAL, PROJECT, Rule
from memory_harness.system import files, platform
from memory_harness.text import decoding

_TITLE = "Rules"


def file_of(project: Project, place: str) -> File:
    if place == LOCAL and project.checkout is None:
        raise Fault(rule_messages.LOCAL_WITHOUT_GIT)
    if place == PROJECT:
        return project.locations.file_for("rules")
    return places.local(project) if place == LOCAL else places.of_user()


def _in_checkout(project: Project) -> list[File]:
    """With private memory, the repository's own files are never written."""
    locations = project.locations
    return [locations.main("rules")] if locations.private else locations.layers("rules")


@contextlib.contextmanager
def locked(project: Project) -> Iterator[None]:
    """Afterwards the change holds in every worktree, and for the next call."""
    with project.store.lock("memory", writing.WAIT_SECONDS):
        book.load(project)
        yield
        book.load(project)


@contextlib.contextmanager
def _turn_at(file: File) -> Iterator[None]:
    """Other worktrees and projects write these files too, each under a memory lock of its own."""
    if file.in_tree:
        yield
        return
    try:
        os.makedirs(os.path.dirname(file.path), exist_ok=True)
        with platform.Lock(f"{file.path}.lock", writing.WAIT_SECONDS):
            yield
    except OSError as error:
        raise Fault(rule_messages.cannot_write(file.name, error.strerror or "")) from None


def _read(file: File) -> str:
    content = file.read(masked=False)
    if conflict := decoding.conflict(content, file.name):
        raise Fault(conflict)
    return content


def _write(project: Project, file: File, content: str) -> None:
    if file.scratch:
        amendments.make(project, file, content)
    else:
        file.amend(content)


def _line(rule: Rule) -> str:
    return given.shielded(f"- {bracket.written(rule)}")


def write(project: Project, file: File, rule: Rule, instead_of: str = "") -> None:
    """Put the rule at the end of the file, or in the place of the rule with that id."""
    with _turn_at(file):
        content = _read(file)
        changed = reading.replaced(content, {instead_of: _line(rule)} if instead_of else {})
        if changed == content:
            changed = writing.with_item(content, _line(rule), _TITLE)
        read_back = [one.substance for one in reading.in_text(changed, file.name).rules]
        if rule.substance not in read_back:
            raise given.would_be_misread("The rule", file.name)
        _write(project, file, changed)
    rule.source = file.name
    if file.in_tree and project.checkout and not project.locations.private:
        with contextlib.suppress(OSError), record.changing(project) as clone:
            clone.made_here.add(rule.id)


def new_id() -> str:
    return f"R-{os.urandom(3).hex()}"


def drop(project: Project, rule: Rule, *, sparing: str = "") -> list[Rule]:
    """Take out the rule, and plain copies of its words in the same place. Returns all that went."""
    words = reading.same_words(rule.text)
    gone = [
        other
        for other in book.load(project).rules
        if other.id != sparing
        and (reading.same_words(other.text), other.place) == (words, rule.place)
        and (other.id == rule.id or other.triggers in ({}, rule.triggers))
    ]
    ids = {other.id for other in gone}
    from_older_places = older.drop(project, reading.id_of_words(rule.text), rule.place)
    if rule.place == PROJECT:
        _drop_from_project(project, ids)
    elif ids:
        _take_out(project, file_of(project, rule.place), ids)
    return gone + from_older_places


def _take_out(project: Project, file: File, ids: set[str]) -> set[str]:
    """Returns those that the file had."""
    with _turn_at(file):
        content = _read(file)
        there = ids & {rule.id for rule in reading.in_text(content, file.name).rules}
        if there:
            _write(project, file, reading.without(content, there))
    return there


def _drop_from_project(project: Project, ids: set[str]) -> None:
    if not ids:
        return
    taken_out = set()
    for file in _in_checkout(project):
        taken_out |= _take_out(project, file, ids)
    # A mark tells other clones of a drop that no deleted line would carry through a merge.
    to_mark = ids - taken_out
    repository = project.repository
    if project.locations.private:
        to_mark |= ids & {rule.id for rule in book.load(project).rules}
    elif repository:
        to_mark.update(filter(History(repository).is_on_another_branch, taken_out))
        # In a sandbox that bars git's folder, the next hook reads the drop from the files.
        with contextlib.suppress(OSError), record.changing(project) as clone:
            for rule_id in ids:
                clone.drop(rule_id)
    _mark_as_dropped(project, to_mark)


def _mark_as_dropped(project: Project, ids: set[str]) -> None:
    if ids:
        file = project.locations.file_for("rules")
        marks = "\n".join(map(reading.dropped_mark, sorted(ids)))
        with _turn_at(file):
            _write(project, file, writing.appended(_read(file), marks, _TITLE))


def take_record_private(project: Project) -> None:
    """Private memory has one file for all branches, which takes over what the record knew."""
    clone = record.as_stored(project)
    if clone.is_new:
        return
    with locked(project):
        listed = {rule.id for rule in book.load(project).rules}
        kept = [rule for worktree in clone.worktrees.values() for rule in worktree.added.values()]
        for rule in {rule.id: rule for rule in (*clone.kept.values(), *kept)}.values():
            if rule.id not in listed and rule.id not in clone.dropped:
                write(project, file_of(project, PROJECT), rule)
        _mark_as_dropped(project, set(clone.dropped))
    files.remove(places.record(project))


def mend(project: Project) -> list[str]:
    """Make the files say what is in force, where git has undone that. Returns what to say."""
    current = book.load(project)
    lost = _lost(project, current.rules)
    revived = set(current.dropped_but_listed)
    # An older branch still lists a dropped rule, and the merge will see to that.
    if revived and not _is_on_default_branch(project):
        revived = set()
    if not (lost or revived):
        return []
    said = []
    with locked(project):
        for rule in lost:
            write(project, file_of(project, PROJECT), rule, instead_of=rule.id)
            said.append(rule_messages.written_again(rule.id, rule.source))
        for file in _in_checkout(project):
            for rule_id in sorted(_take_out(project, file, revived)):
                said.append(rule_messages.taken_out_again(rule_id, file.name))
    return said


def _lost(project: Project, in_force: list[Rule]) -> list[Rule]:
    """Those that git has taken away and that no worktree or stash has."""
    clone = record.read(project)
    ids = clone.unsaved.difference(*(worktree.added for worktree in clone.worktrees.values()))
    lost = [rule for rule in in_force if rule.id in ids and rule.is_elsewhere]
    if not (lost and project.repository):
        return []
    history = History(project.repository)
    return [rule for rule in lost if not history.is_stashed(rule)]


def _is_on_default_branch(project: Project) -> bool:
    repository = project.repository
    if repository is None or project.locations.private or repository.mid_operation():
        return False
    return repository.branch() == following.default_branch(project)
