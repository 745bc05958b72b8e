"""Appending decisions, lessons and preferences."""

from __future__ import annotations

import datetime
import difflib
import os
import re
from collections.abc import Sequence

from memory_harness.errors import Fault
from memory_harness.memory import markdown
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.decisions import records as decision_records
from memory_harness.memory.decisions import superseding
from memory_harness.memory.decisions.read import Decision
from memory_harness.memory.markdown import given, words
from memory_harness.project.locations import ARCHIVE, user_preferences
from memory_harness.project.project import Project
from memory_harness.system import platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.file import File
    from memory_harness.project.locations import Role

WAIT_SECONDS = 60
_KEYWORDS = " (keywords: "
_DATED = re.compile(r"\d{4}-\d\d-\d\d: |[\W_]*\d{4}-\d\d-\d\d[\W_]*")


def one_line(value: str, what: str) -> str:
    """For a line that other programs read too, and that so cannot be marked as verbatim."""
    return given.one_line(value, what).replace("<!--", "<! --")


def _joined(keywords: Sequence[str]) -> str:
    return ", ".join(filter(str.strip, keywords))


def today() -> str:
    return datetime.date.today().isoformat()


def end_mark(decision_id: str) -> str:
    """git's text merge folds the lines that two new entries end with, unless they differ."""
    return f"<!-- end {decision_id.replace(' ', '-')} -->"


def all_decisions(project: Project) -> list[Decision]:
    """Each once: a merge can bring back into the main file what the other branch archived."""
    replaced = decided.replaced(project)
    found = {}
    for file in project.locations.decision_files():
        for decision in decisions.parse(file.read(), file.name, replaced, file.record):
            found[decision.identity] = decision
    return list(found.values())


def appended(content: str, block: str, title: str) -> str:
    return (content.rstrip("\n") if content.strip() else f"# {title}") + f"\n\n{block}\n"


def fields_of(
    why: str,
    rejected: Sequence[str],
    constraints: Sequence[str],
    keywords: Sequence[str],
    *,
    pin: bool,
) -> list[tuple[str, str]]:
    fields = [("Why", why), *(("Rejected", option) for option in rejected)]
    fields += [("Constraint", rule) for rule in constraints]
    if pin:
        fields.append(("Pinned", "yes"))
    if listed := _joined(keywords):
        fields.append(("Keywords", listed))
    return fields


def decide(
    project: Project,
    title: str,
    fields: Sequence[tuple[str, str]],
    supersedes: str | None = None,
) -> tuple[str, str]:
    """Record a decision. Returns its id and where it is."""
    said = [(name, given.one_line(value, name)) for name, value in fields]
    title = given.one_line(title, "The title")
    locations = project.locations
    with project.store.lock("memory", WAIT_SECONDS):
        old = find(project, supersedes) if supersedes is not None else None
        if old:
            said.append(("Supersedes", old.id))
        if locations.records_folder and not locations.private:
            file, content = decision_records.following(locations, title, said, today())
        else:
            file = locations.decisions()
            content = _with_entry(file.read(masked=False), title, said)
        new_id = _read_back(file, content, title, said).id
        file.write(content)
        if old and _may_mark(project, old, file.name):
            holder = locations.named(old.path)
            before = holder.read(masked=False)
            holder.write(superseding.marked(before, old, new_id, is_record=bool(holder.record)))
    return new_id, file.name


def _with_entry(content: str, title: str, said: list[tuple[str, str]]) -> str:
    """The id is random, so that branches cannot clash."""
    while (new_id := f"D-{os.urandom(3).hex()}") in content:
        pass
    lines = [f"## {new_id}: {title} ({today()})", *(f"- {n}: {value}" for n, value in said)]
    block = "\n".join([*map(given.shielded, lines), end_mark(new_id)])
    return appended(content, block, "Decisions")


def _read_back(file: File, content: str, title: str, said: list[tuple[str, str]]) -> Decision:
    """The entry that `content` ends with, provided that it is read as it was given."""
    found = decisions.parse(content, file.name, (), file.record)
    last = max(found, key=lambda decision: decision.start, default=None)
    if last and last.title == title and not last.status:
        read = [value for values in last.fields.values() for value in values]
        if all(value in read for _, value in said):
            return last
    raise given.would_be_misread("The decision", file.name)


def _may_mark(project: Project, old: Decision, written: str) -> bool:
    """A file that another branch may change too is left alone: the new entry's word is enough."""
    locations = project.locations
    if locations.named(old.path).record:
        return not locations.private
    on_main = locations.decisions().name == locations.main("decisions").name
    ours = (locations.own(ARCHIVE).name, locations.decisions().name)
    return old.path == written or (on_main and old.path.startswith(ours))


def find(project: Project, wanted: str) -> Decision:
    known = all_decisions(project)
    key = wanted.strip("[] ").lower()
    found = [d for d in known if decided.key(d.id) in map(decided.key, (key, f"adr{key}"))] or [
        d for d in known if d.title.lower() == key
    ]
    if len(found) == 1:
        return found[0]
    places = ", ".join(f"{d.path}:{d.start + 1}" for d in found)
    raise Fault(
        f"{wanted} names {len(found)} decisions ({places}). Give one of them another id."
        if found
        else f"No decision has the id {wanted}. `memory-harness decisions` lists them."
    )


def bodies(content: str) -> list[tuple[int, str]]:
    """Each lesson or preference without its date, with its line number."""
    units = [unit for unit in markdown.parse(content) if unit.kind in ("item", "text")]
    dated = ((unit, _DATED.match(unit.body)) for unit in units)
    return [(unit.start + 1, unit.body[date.end() if date else 0 :]) for unit, date in dated]


def is_near_duplicate(one: list[str], other: list[str]) -> bool:
    """Of two lists of `words.gist`. A guess, good for a reminder only: "nicht" is just a word."""
    shorter, longer = sorted((one, other), key=len)
    if not shorter or len(shorter) * 10 < len(longer) * 7 or not set(shorter) <= set(longer):
        return False
    changes = difflib.SequenceMatcher(None, shorter, longer, autojunk=False).get_opcodes()
    extra = [word for kind, *_, a, b in changes if kind != "equal" for word in longer[a:b]]
    only_adds = all(kind in ("equal", "insert") for kind, *_ in changes)
    return only_adds and not any(word in words.QUALIFIERS or not word.isalpha() for word in extra)


def remember(
    project: Project | None, kind: str, statement: str, keywords: Sequence[str] = ()
) -> str:
    """Append a dated lesson or preference; with no project, a preference for all of them.

    Returns what to say. Only an exact repeat is left out.
    """
    statement = given.one_line(statement, "The text")
    listed = _joined(keywords)
    text = f"{statement}{_KEYWORDS}{given.one_line(listed, '--keywords')})" if listed else statement
    if project:
        role: Role = "lessons" if kind == "lesson" else "preferences"
        file = project.locations.of(role)
        layers = project.locations.layers(role)
        lock = project.store.lock("memory", WAIT_SECONDS)
    else:
        layers = [file := user_preferences()]
        os.makedirs(os.path.dirname(file.path), exist_ok=True)
        lock = platform.Lock(f"{file.path}.lock", WAIT_SECONDS)
    with lock:
        known = {
            f"{layer.name}:{line}": body
            for layer in layers
            for line, body in bodies(layer.read(masked=False))
        }
        for place, body in known.items():
            if text in (body, _without_keywords(body)):
                return f"Not added: {place} already says: {body}"
        content = file.read(masked=False).rstrip("\n")
        entry = given.shielded(f"- {today()}: {text}")
        if content.rpartition("\n")[2].startswith("- "):
            content = f"{content}\n{entry}\n"
        else:
            content = appended(content, entry, f"{kind.capitalize()}s")
        if text not in (body for _, body in bodies(content)):
            raise given.would_be_misread("The text", file.name)
        file.write(content)
    gist = words.gist(statement)
    for place, body in known.items():
        if is_near_duplicate(gist, words.gist(_without_keywords(body))):
            return (
                f"Remembered in {file.name}. If it repeats or replaces {place}, remove that: {body}"
            )
    return f"Remembered in {file.name}"


def _without_keywords(body: str) -> str:
    statement, found, _ = body.rpartition(_KEYWORDS)
    return statement if found and body.endswith(")") else body
