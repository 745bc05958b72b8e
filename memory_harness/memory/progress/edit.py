"""Updating parts of a progress file while keeping the rest as it was written.

Each change is read back before it is returned. A line is marked verbatim only if it would be read
differently without the mark.
"""

from __future__ import annotations

import datetime
import re
import textwrap
from collections.abc import Iterator

from memory_harness.memory import markdown
from memory_harness.memory.markdown import Unit, given
from memory_harness.memory.progress.outline import Group, Outline
from memory_harness.memory.progress.place import CLEARED, NONE_WORDS, says_nothing
from memory_harness.memory.progress.roles import REPLACED

HEADINGS = {
    "goal": "Goal",
    "done": "State",
    "constraints": "Constraints",
    "blockers": "Blockers",
    "next": "Next step",
}
KEPT_DONE = 10  # How many of the items that `checkpoint --done` added stay in the file.


def _as_text(value: str) -> str:
    return markdown.escaped("\n".join(given.lines_of(value)))


def as_item(value: str) -> str:
    first, _, rest = "\n".join(given.lines_of(value)).partition("\n")
    return markdown.escaped(f"- {first}\n{textwrap.indent(textwrap.dedent(rest), '  ')}".rstrip())


def items(content: str, role: str = "done", *, in_logs: bool = True) -> dict[str, Unit]:
    groups = [g for g in Outline(content).groups if g.role == role and (in_logs or not g.key)]
    return {unit.text: unit for group in reversed(groups) for unit in group.units[1:]}


def without(content: str, item: str, role: str = "done") -> str:
    """The content without that item, unless someone has since added to the item."""
    unit = items(content, role).get(item)
    if unit is None:
        return content
    lines = content.split("\n")
    written = [line.removesuffix(markdown.VERBATIM) for line in lines[unit.start : unit.end]]
    if "\n".join(written) != item:
        return content
    return "\n".join(lines[: unit.start] + lines[unit.end :])


def blockers(content: str) -> list[str]:
    """Those in force, each as `update` takes it."""
    texts = [group.text for group in Outline(content).live("blockers") if group.exact]
    parts = (part for text in texts for part in re.split(r"\n(?=\S)", text))
    return [part.strip().removeprefix("- ") for part in parts]


def clears_blockers(values: list[str]) -> bool:
    return bool(values) and values[0].strip().lower() in (*NONE_WORDS, "")


def update(content: str, role: str, values: list[str]) -> str:
    """Replace the goal or next step, or add to another section. "none" clears the blockers."""
    clears = role == "blockers" and clears_blockers(values)
    if role in REPLACED:
        new = ["\n".join(dict.fromkeys(map(_as_text, values)))]
    elif clears:
        new = list(dict.fromkeys(map(as_item, values[1:]))) or [CLEARED]
    else:
        new = list(dict.fromkeys(map(as_item, values)))
    for lines, group in _places(content, role):
        replaces = role in REPLACED or clears or _is_placeholder(lines, group)
        # A command that is run again adds nothing twice.
        wanted = [text for text in new if replaces or not _has(group, text)]
        if not wanted:
            return content
        marked = _changed(lines, group, wanted, replaces=replaces, verbatim=True)
        outline = Outline(marked)
        if not _reads_back(outline, role, wanted):
            continue
        bare = _changed(lines, group, wanted, replaces=replaces, verbatim=False)
        if any(map(_is_misread_later, wanted)) or _reading(Outline(bare)) != _reading(outline):
            return marked
        return bare
    raise given.would_be_misread(f'The text for "{HEADINGS[role]}"', "the progress file")


def emptied(content: str, group: Group) -> str:
    """The content with "None." in place of what the group says."""
    lines = content.rstrip("\n").split("\n")
    return _changed(lines, group, [CLEARED], replaces=True, verbatim=False)


def _is_placeholder(lines: list[str], group: Group) -> bool:
    own = lines[group.head.start : group.units[-1].end]
    return says_nothing(group.text) and not any(line.endswith(markdown.VERBATIM) for line in own)


def _is_misread_later(text: str) -> bool:
    """A later text may close the comment that this opens, or take an item for a placeholder."""
    return "<!--" in text or (text.startswith("- ") and says_nothing(markdown.unescaped(text)))


def _has(group: Group, item: str) -> bool:
    return bool(re.search(rf"(?m)^{re.escape(markdown.unescaped(item))}$(?!\n\s)", group.text))


def _reads_back(outline: Outline, role: str, new: list[str]) -> bool:
    if role not in REPLACED:
        return any(all(_has(group, item) for item in new) for group in outline.live(role))
    answer = outline.next_step()[0] if role == "next" else outline.goal()
    return answer == markdown.unescaped(new[0])


def _reading(outline: Outline) -> list[object]:
    """Everything that the hooks take from a file, so that two versions can be compared."""
    groups = [(group.role, group.key, group.text) for group in outline.groups]
    return [groups, outline.goal(), outline.next_step()[0]]


def _places(content: str, role: str) -> Iterator[tuple[list[str], Group]]:
    """Where the role may be written, best first: the file's lines, with a group among them."""
    outline = Outline(content)
    lines = content.rstrip("\n").split("\n")
    # Only a section named for just this is changed. A log's entries are history.
    groups = outline.live(role) + [group for group in outline.groups if group.role == role]
    standing = [group for group in dict.fromkeys(groups) if group.exact and not group.key]
    for group in standing[:2]:
        yield lines, group
    # A standing section would outrank every later entry, so a log gets an entry.
    is_log = any(group.key[:1].isdigit() for group in outline.groups if group.role == "next")
    if is_log and role not in ("goal", "constraints"):
        yield from _in_todays_entry(lines, outline, role)
    heading = outline.heading_at_end(HEADINGS[role])
    yield from _opened_at([*lines, "", heading], len(lines) + 1)


def _opened_at(lines: list[str], start: int) -> Iterator[tuple[list[str], Group]]:
    """The group that a new heading or label opens, if it is read as one where it stands."""
    for group in Outline("\n".join(lines)).groups:
        if group.head.start == start:
            yield lines, group


def _in_todays_entry(
    lines: list[str], outline: Outline, role: str
) -> Iterator[tuple[list[str], Group]]:
    dated = outline.entries()
    level = dated[0].level if dated else 2
    heading = f"{'#' * level} {datetime.date.today()}"
    newest = None
    if dated:
        newest = dated[0] if outline.direction < 0 else dated[-1]
    label = f"- {HEADINGS[role]}:"
    if newest and newest.lines[0] == heading:
        for group in outline.groups:
            if group.role == role and group.exact and newest in group.head.parents:
                yield lines, group
        at = max(unit.end for unit in outline.all if newest in (unit, *unit.parents))
        yield from _opened_at([*lines[:at], label, *lines[at:]], at)
        return
    opening = [heading, *_carried_over(outline, role)]
    if dated and outline.direction < 0:
        at = dated[0].start
        yield from _opened_at([*lines[:at], *opening, label, "", *lines[at:]], at + len(opening))
    else:
        yield from _opened_at([*lines, "", *opening, label], len(lines) + 1 + len(opening))


def _carried_over(outline: Outline, role: str) -> list[str]:
    """A new entry repeats the next step and the blockers, which would otherwise be past."""
    lines = []
    for other in ("blockers", "next"):
        if other == "next" and role == "next":
            continue  # It is about to be replaced.
        texts = [group.text for group in outline.live(other) if group.key and group.exact]
        if texts and not says_nothing(texts[0]):
            own = markdown.escaped(texts[0]).split("\n")
            lines += [f"- {HEADINGS[other]}:", *(given.shielded(f"  {line}") for line in own)]
    return lines


def _changed(
    lines: list[str], group: Group, new: list[str], *, replaces: bool, verbatim: bool
) -> str:
    """The file with the new texts added to the group, or in place of what the group says."""
    head = group.head
    end = (group.body or [head])[-1].end
    own = "\n".join(new).split("\n")
    if verbatim:
        own = list(map(given.verbatim, own))
    if head.kind == "item":
        margin = head.lines[0].removesuffix(head.lines[0].lstrip())
        own = [f"{margin}  {line}" for line in own]
    if not replaces:
        return _text([*lines[:end], *own, *lines[end:]])

    first = lines[head.start]
    # The value is cut from the line as it was read: a comment may stand in the middle of it.
    name = head.lines[0].rpartition(group.inline)[0].rstrip() if group.inline else first
    is_label = bool(group.inline) or (not head.title and markdown.has_label_and_value(f"{name} x"))
    fits_beside = len(own) == 1 and not verbatim and not new[0].startswith("- ")
    underline = head.lines[1:] if head.title else []
    if is_label and fits_beside:
        block = [f"{name.rstrip()} {new[0]}", *underline]
    elif head.title:
        gap = [""] if end < len(lines) and lines[end].strip() else []
        block = [name, *underline, "", *own, *gap]
    else:
        block = [name, *own]
    return _text([*lines[: head.start], *block, *lines[end:]])


def _text(lines: list[str]) -> str:
    return "\n".join(lines).strip("\n") + "\n"
