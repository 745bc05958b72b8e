"""Appending decisions, lessons and preferences."""

from __future__ import annotations

import datetime
import difflib
import os
import re
from collections.abc import Sequence

from memory_harness.errors import Fault
from memory_harness.memory import decided, decision_records, decisions, markdown, words
from memory_harness.memory.decisions import Decision
from memory_harness.project.locations import ARCHIVE, user_preferences
from memory_harness.project.project import Project
from memory_harness.system import platform
from memory_harness.text import display, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.file import File
    from memory_harness.project.locations import Role

LONGEST = 10_000
WAIT_SECONDS = 60
_KEYWORDS = " (keywords: "
_DATED = re.compile(r"[\W_]*\d{4}-\d\d-\d\d[\W_]*")


def one_line(value: str, what: str) -> str:
    """Text that stays one entry: no line breaks, no comment opener, no secret."""
    if len(value) > LONGEST:
        raise Fault(f"{what} is over {LONGEST:,} characters. Put it in .agent-memory/notes/.")
    line = " ".join(display.printable(redact.redact(value)).split()).replace("<!--", "<! --")
    if not line:
        raise Fault(f"{what} is empty. Give it some text.")
    return line


def _joined(keywords: Sequence[str]) -> str:
    return ", ".join(filter(str.strip, keywords))


def today() -> str:
    return datetime.date.today().isoformat()


def end_mark(decision_id: str) -> str:
    """git's union merge folds the lines that two new entries end with, unless they differ."""
    return f"<!-- end {decision_id.replace(' ', '-')} -->"


def all_decisions(project: Project) -> list[Decision]:
    """Each once: a merge can bring back into the main file what the other branch archived."""
    replaced, found = decided.replaced(project), {}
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
    fields += [("Constraint", rule) for rule in constraints] + [("Pinned", "yes")] * pin
    return fields + [("Keywords", _joined(keywords))] * bool(_joined(keywords))


def decide(
    project: Project,
    title: str,
    fields: Sequence[tuple[str, str]],
    supersedes: str | None = None,
) -> tuple[str, str]:
    """Record a decision. Returns its id and where it is."""
    given = [(name, one_line(value, name)) for name, value in fields]
    title, locations = one_line(title, "The title"), project.locations
    with project.store.lock("memory", WAIT_SECONDS):
        old = find(project, supersedes) if supersedes is not None else None
        given += [("Supersedes", old.id)] if old else []
        if locations.records_folder and not locations.private:
            new_id, place = decision_records.add(locations, title, given, today())
        else:
            new_id, place = _append(locations.decisions(), title, given)
        # A file that another branch may change too is left alone: the new entry's word is enough.
        on_main = locations.decisions().name == locations.main("decisions").name
        ours = (locations.own(ARCHIVE).name, locations.decisions().name)
        if old and locations.named(old.path).record and not locations.private:
            file = locations.named(old.path)
            file.write(decision_records.marked(file.read(masked=False), old, new_id))
        elif old and (old.path == place or (on_main and old.path.startswith(ours))):
            file = locations.named(old.path)
            file.write(_marked(file.read(masked=False), old, new_id))
    return new_id, place


def _append(file: File, title: str, given: list[tuple[str, str]]) -> tuple[str, str]:
    """The id is random, so that branches cannot clash."""
    content = file.read(masked=False)
    while (new_id := f"D-{os.urandom(3).hex()}") in content:
        pass
    lines = [f"## {new_id}: {title} ({today()})", *(f"- {n}: {value}" for n, value in given)]
    file.write(appended(content, "\n".join([*lines, end_mark(new_id)]), "Decisions"))
    return new_id, file.name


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


def _marked(content: str, old: Decision, new_id: str) -> str:
    lines, mark = content.split("\n"), f" (superseded by {new_id})"
    first = lines[old.start].rstrip()
    if old.head.kind == "heading":
        lines.insert(old.head.end, f"- Superseded by: {new_id}")
    elif first.endswith("|"):
        lines[old.start] = f"{first[:-1].rstrip()}{mark} |"
    else:
        lines[old.start] = first + mark
    return "\n".join(lines)


def bodies(content: str) -> list[tuple[int, str]]:
    """Each lesson or preference without its date, with its line number."""
    units = [unit for unit in markdown.parse(content) if unit.kind in ("item", "text")]
    dated = ((unit, _DATED.match(unit.body)) for unit in units)
    return [(unit.start + 1, unit.body[date.end() if date else 0 :]) for unit, date in dated]


def is_near_duplicate(one: list[str], other: list[str]) -> bool:
    """Of two lists of `words.gist`. Another word, number or negation is another statement."""
    shorter, longer = sorted((one, other), key=len)
    if not shorter or len(shorter) * 10 < len(longer) * 7 or not set(shorter) <= set(longer):
        return False
    changes = difflib.SequenceMatcher(None, shorter, longer, autojunk=False).get_opcodes()
    extra = [word for kind, *_, a, b in changes if kind != "equal" for word in longer[a:b]]
    only_adds = all(kind in ("equal", "insert") for kind, *_ in changes)
    return only_adds and not any(word in words.QUALIFIERS or not word.isalpha() for word in extra)


def remember(
    project: Project | None, kind: str, statement: str, keywords: Sequence[str] = ()
) -> tuple[str, tuple[int, str] | None]:
    """Append a dated lesson or preference; with no project, a preference for all of them.

    Returns the file's name and, if it has a line like this one already, that line instead.
    """
    statement = one_line(statement, "The text")
    tail = f"{_KEYWORDS}{one_line(listed, '--keywords')})" if (listed := _joined(keywords)) else ""
    if project:
        role: Role = "lessons" if kind == "lesson" else "preferences"
        file, layers = project.locations.of(role), project.locations.layers(role)
        lock = project.store.lock("memory", WAIT_SECONDS)
    else:
        layers = [file := user_preferences()]
        os.makedirs(os.path.dirname(file.path), exist_ok=True)
        lock = platform.Lock(f"{file.path}.lock", WAIT_SECONDS)
    with lock:
        content, gist = file.read(masked=False).rstrip("\n"), words.gist(statement)
        for layer in layers:
            for line, body in bodies(layer.read(masked=False)):
                said = body.partition(_KEYWORDS)[0]
                if said == statement or is_near_duplicate(gist, words.gist(said)):
                    return layer.name, (line, body)
        entry, title = f"- {today()}: {statement}{tail}", f"{kind.capitalize()}s"
        in_list = content.rpartition("\n")[2].startswith("- ")
        file.write(f"{content}\n{entry}\n" if in_list else appended(content, entry, title))
    return file.name, None


def told(name: str, twin: tuple[int, str] | None) -> str:
    """What came of `remember`."""
    return (
        f"Not added: {name}:{twin[0]} already says: {twin[1]}" if twin else f"Remembered in {name}"
    )
