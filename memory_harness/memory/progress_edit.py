"""Updating parts of a progress file while keeping the rest as it was written."""

from __future__ import annotations

from memory_harness.memory import markdown
from memory_harness.memory.outline import Group, Outline

HEADINGS = {"goal": "Goal", "done": "State", "blockers": "Blockers", "next": "Next step"}
_NOTHING = ("none", "无", "")


def _standing(outline: Outline, role: str) -> Group | None:
    """The section to change. A log's entries are history, and are never rewritten."""
    empty = [group for group in outline.groups if group.role == role]
    return next((g for g in outline.live(role) + empty if not g.key and g.head.kind != "row"), None)


def _as_text(value: str) -> str:
    """A value must not open a section of its own."""
    return "\n  ".join(line.strip().lstrip("#").strip() for line in value.strip().splitlines())


def update(content: str, role: str, values: list[str]) -> str:
    """Replace the goal or next step, or add to the state or blockers ("none" clears those)."""
    replaces = role in ("goal", "next")
    new = [_as_text(value) if replaces else f"- {_as_text(value)}" for value in values]
    if role == "blockers" and values[0].strip().lower() in _NOTHING:
        replaces, new = True, new[1:] or ["None."]
    group = _standing(Outline(content), role)
    if group is None:
        section = f"## {HEADINGS[role]}\n\n" + "\n".join(new) + "\n"
        return content.rstrip("\n") + "\n\n" + section if content.strip() else section

    lines, head = content.split("\n"), group.head
    body = [u for u in group.units[1:] if u.kind != "heading" and u.parents[-1:] in _under(head)]
    end = body[-1].end if body else head.end
    replaces = replaces or group.text.lower().strip("-.。 ") in _NOTHING
    if not replaces:
        lines[end:end] = [f"  {line}" for line in new] if head.kind == "item" else new
    elif head.kind == "heading" and not all(markdown.label(head.title)):
        gap = [""] if end < len(lines) and lines[end].strip() else []
        lines[head.end : end] = ["", *new, *gap]
    else:
        value = markdown.label(head.title or head.lines[0])[1]
        first = lines[head.start].rstrip().removesuffix(value).rstrip()
        lines[head.start : end] = [f"{first} " + "; ".join(line.removeprefix("- ") for line in new)]
    return "\n".join(lines).rstrip("\n") + "\n"


def _under(head: markdown.Unit) -> tuple[tuple[markdown.Unit, ...], ...]:
    return ((head,),) if head.kind == "heading" else (head.parents[-1:],)
