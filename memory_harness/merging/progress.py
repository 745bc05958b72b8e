"""Merging two progress files. The goal and next step are the working side's, whatever git says."""

from __future__ import annotations

from dataclasses import dataclass

from memory_harness.memory import markdown
from memory_harness.memory.markdown import Unit
from memory_harness.memory.progress import edit as progress_edit
from memory_harness.memory.progress import finishing
from memory_harness.memory.progress.outline import Group, Outline
from memory_harness.memory.progress.place import NONE_WORDS
from memory_harness.merging import by_entry, text
from memory_harness.merging.text import Merged

# For these roles, one branch's answer is of no use beside the other's.
_ONE_SIDED = ("goal", "next", "others", "uncommitted")
_LISTS = ("done", "blockers", "constraints")


@dataclass(frozen=True)
class _Answer:
    """Where a file gives its goal, say. A comment there is no part of the answer."""

    heading: range  # Empty for a labelled line, which is its own answer.
    numbers: list[int]  # Those of its lines.
    place: int  # Where it starts, or would.
    lines: list[str]
    quoted: str  # With its heading, as it is kept if it loses.


def merge(base: str, working: str, other: str) -> tuple[str, list[str]]:
    """For a command, which cannot stop at a conflict: the text, and what of `other` it lacks."""
    merged = of_sides(base, working, other, theirs_works=False)
    kept = set(text.lines_of(merged.ours))
    overruled = [line for line in text.lines_of(merged.theirs) if line.strip() and line not in kept]
    return merged.ours, merged.lost + overruled


def of_sides(base: str, ours: str, theirs: str, *, theirs_works: bool) -> Merged:
    """The base and the other side get the working side's answers, so no merge sees a change."""
    working, other = (theirs, ours) if theirs_works else (ours, theirs)
    if _is_finished_by(other, base, working):
        working = finishing.without_goal(working)
    lost: list[str] = []
    for role, key in _questions(base, working):
        versions = base, working, other
        old, wanted, offered = (_answers(content, role, key) for content in versions)
        has_one_shape = _shape(old) == _shape(wanted) and _shape(wanted) == _shape(offered)
        if has_one_shape:
            notes = _lasting_notes(base, working, role)
            old, wanted, offered = (_answers(content, role, key, notes) for content in versions)
        known = {answer.quoted for answer in old + wanted}
        lost += [answer.quoted for answer in offered if answer.lines and answer.quoted not in known]
        if has_one_shape:
            base = _replaced(base, old, wanted)
            other = _replaced(other, offered, wanted)
        else:
            # Left in the base under another date, it would count as deleted by the other side.
            quotes = {answer.quoted for answer in wanted}
            moved = [answer for answer in _answers(base, role, None) if answer.quoted in quotes]
            base = _without(base, old + moved)
            other = _without(other, offered)
    ours, theirs = (other, working) if theirs_works else (working, other)
    merged = by_entry.merge(base, ours, theirs, roles=_section_roles)
    return Merged(_logged_again(merged.ours, working), _logged_again(merged.theirs, working), lost)


def _is_finished_by(other: str, base: str, working: str) -> bool:
    """Whether the other side has finished the goal, and the working side has not moved it on."""
    if not finishing.finished_key(other):
        return False
    place = Outline(working).place()
    return place == Outline(base).place() and finishing.has_finished(other, place.goal)


def lifted_constraints(before: str, merged: str) -> list[str]:
    """The constraints of the earlier text that the merged one lacks."""
    lifted = []
    for group in Outline(before).live("constraints"):
        for unit in group.units:
            if unit.kind == "heading" or unit.body.lower().strip(".。 ") in NONE_WORDS:
                continue
            if any(line not in merged for line in unit.text.split("\n")):
                lifted.append(unit.text)
    return lifted


def _questions(base: str, working: str) -> list[tuple[str, str]]:
    """The roles that the working side answers or has cleared, each with its log entry's key."""
    before = Outline(base)
    now = Outline(working)
    questions = []
    for role in _ONE_SIDED:
        keys = {group.key for group in now.live(role)}
        was_standing = any(not group.key for group in before.live(role))
        if keys or was_standing or role == "uncommitted":
            keys.add("")
        questions += [(role, key) for key in sorted(keys)]
    return questions


def _lasting_notes(base: str, working: str, role: str) -> set[str]:
    """What stands under the working side's answer, as it stood under the base's."""
    before = {unit.text for group in Outline(base).live(role) for unit in group.units[1:]}
    groups = Outline(working).live(role)
    after = (unit for group in groups for unit in group.own_units[len(group.body) :])
    return {unit.text for unit in after} & before


def _answers(
    content: str, role: str, key: str | None, notes: set[str] | None = None
) -> list[_Answer]:
    """The answers in the log entry with that key: "" is outside the log, and None is anywhere.

    Given `notes`, an answer ends before those, or at a rule. Otherwise it fills its section.
    """
    outline = Outline(content)
    lines = text.lines_of(content)
    live = outline.live(role)
    groups = (g for g in outline.groups if g.role == role and key in (g.key, None))
    asked = (group for group in groups if group.exact or group in live)
    return [_answer(outline, group, lines, notes) for group in asked]


def _before_notes(group: Group, units: list[Unit], notes: set[str]) -> list[Unit]:
    for at, unit in enumerate(units):
        follows_rule = unit.follows < 0 and bool(at or group.inline)
        if follows_rule or unit.text in notes:
            return units[:at]
    return group.body if notes else units  # This side has changed the notes, or has none.


def _answer(outline: Outline, group: Group, lines: list[str], notes: set[str] | None) -> _Answer:
    head, *body = group.units
    units = group.own_units
    if notes is not None:
        units = _before_notes(group, units, notes)
    if _is_bare_heading(group):
        heading = range(head.start, head.end)
        if not group.own_units:  # Subsections speak for a section that says nothing itself.
            units = [unit for unit in body if unit in outline.units]
    else:
        heading = range(0)
        units.insert(0, head)
    numbers: list[int] = []
    for unit in units:
        start = unit.start
        while numbers and not lines[start - 1].strip():
            start -= 1
        numbers += range(start, unit.end)
    if numbers:
        place = numbers[0]
    else:
        place = next((unit.start for unit in outline.all if unit.start > head.start), len(lines))
        while not lines[place - 1].strip():
            place -= 1
    own = [lines[number] for number in numbers]
    quoted = "\n".join([f"## {head.title}", *own] if heading else own)
    return _Answer(heading, numbers, place, own, quoted)


def _is_bare_heading(group: Group) -> bool:
    """Whether it is a heading with no answer on its own line, unlike "## Goal: ship the shop"."""
    return group.head.kind == "heading" and not markdown.has_label_and_value(group.head.title)


def _shape(answers: list[_Answer]) -> list[bool]:
    return [bool(answer.heading) for answer in answers]


def _replaced(content: str, answers: list[_Answer], wanted: list[_Answer]) -> str:
    new = {old.place: answer.lines for old, answer in zip(answers, wanted, strict=True)}
    return _edited(content, {number for answer in answers for number in answer.numbers}, new)


def _without(content: str, answers: list[_Answer]) -> str:
    lines = text.lines_of(content)
    gone = {number for answer in answers for number in (*answer.heading, *answer.numbers)}
    for answer in answers:
        if answer.heading:
            # The blank lines before the heading and before the answer go too.
            for start in (answer.heading.start, answer.place):
                if start > 0 and not lines[start - 1].strip():
                    gone.add(start - 1)
    return _edited(content, gone, {})


def _edited(content: str, gone: set[int], new: dict[int, list[str]]) -> str:
    if not gone and not new:
        return content
    lines = text.lines_of(content)
    edited = []
    for number, line in enumerate(lines):
        edited += new.get(number, [])
        if number not in gone:
            edited.append(line)
    return text.joined(edited + new.get(len(lines), []))


def _section_roles(content: str) -> dict[int, str]:
    """One side's "Done" and the other's "State" are one section. A log's entries are not."""
    groups = [group for group in Outline(content).groups if group.exact]
    sections = [group for group in groups if _is_bare_heading(group) and not group.key]
    labels = [group for group in groups if _is_label_of_a_list(group)]
    return {group.head.start: group.role for group in sections + labels}


def _is_label_of_a_list(group: Group) -> bool:
    """Such as "Blockers:" or "Blockers: None.". With other words on its line, it is an entry."""
    says_nothing = group.inline.lower().strip(".。 ") in ("", *NONE_WORDS)
    return group.role in _LISTS and group.head.kind != "heading" and says_nothing


def _logged_again(merged: str, working: str) -> str:
    """A log is history, so the other side's later entries stay, and the next step follows them."""
    wanted = Outline(working).live("next")
    now = Outline(merged).live("next")
    is_logged = bool(wanted and wanted[0].key)
    if not is_logged or (now and now[0].text == wanted[0].text):
        return merged
    return progress_edit.update(merged, "next", [wanted[0].text])
