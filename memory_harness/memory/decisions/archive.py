"""Moving old decisions into monthly files, where they stay searchable and in force."""

from __future__ import annotations

import datetime
from itertools import groupby

from memory_harness.memory import entries, markdown
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.decisions import originals
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.decisions.read import Decision
from memory_harness.memory.markdown import words
from memory_harness.project.project import Project
from memory_harness.text import display, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.file import File


KEPT_NEWEST = 20
KEPT_DAYS = 30


def due(content: str, found: list[Decision]) -> list[Decision]:
    """An undated decision stays, as it may be from today. So does one that prose qualifies."""
    prose = markdown.parse(decisions.prose_between(content, found))
    qualified = {u.parents[-1].start for u in prose if u.kind != "heading" and u.parents[1:]}
    lines = content.split("\n")
    cutoff = (datetime.date.today() - datetime.timedelta(days=KEPT_DAYS)).isoformat()
    return [
        decision
        for decision in found[:-KEPT_NEWEST]
        if "" < decision.date <= cutoff
        and not decision.pinned
        and (decision.status or not _constrains(decision))
        and not any(parent.start in qualified for parent in decision.head.parents)
        and _reads_alike_alone(decision, lines)
    ]


def _reads_alike_alone(decision: Decision, lines: list[str]) -> bool:
    """Its bounds or its status may show only among its neighbours."""
    alone = decisions.parse(f"# Archive\n\n{_block(decision, lines)}", decision.path)
    # One that a later entry supersedes stays so, wherever it is.
    return len(alone) == 1 and decision.status in (alone[0].status, "superseded")


def _constrains(decision: Decision) -> bool:
    topics = " ".join(parent.title.lower() for parent in decision.head.parents[1:])
    return bool(decision.field("constraints")) or "constraint" in topics or "约束" in topics


def month_of(decision: Decision) -> str:
    return decision.date[:7]


def collect(project: Project, notes: list[str], *, dry_run: bool) -> list[Decision]:
    """Returns the decisions that are due. What else the user should hear is added to `notes`."""
    with project.store.lock("memory", entries.WAIT_SECONDS):
        file = project.locations.decisions()
        content = file.read_whole()
        moving = due(content, decisions.parse(content, file.name, decided.replaced(project)))
        lines = content.split("\n")
        if dry_run or not moving:
            return moving
        # The archive is written first: a crash in between leaves two copies, never none.
        for month, group in groupby(sorted(moving, key=month_of), key=month_of):
            target = project.locations.archive_of(month)
            blocks = [_block(decision, lines) for decision in group]
            masked = [redact.redact(block) for block in blocks]
            if masked != blocks:
                unmasked = "\n\n".join(blocks).encode()
                notes.append(originals.keep(project.store, target.name, unmasked))
            _add(target, month, masked)
        gone = {number for decision in moving for number in _span(decision, lines)}
        file.write("\n".join(line for n, line in enumerate(lines) if n not in gone).rstrip() + "\n")
    return moving


def _span(decision: Decision, lines: list[str]) -> range:
    """The entry's lines, with its end mark and, after a heading's entry, the blank line."""
    end = decision.end + (lines[decision.end : decision.end + 1] == [entries.end_mark(decision.id)])
    spaced = decision.head.kind == "heading" and lines[end : end + 1] == [""]
    return range(decision.start, end + spaced)


def _block(decision: Decision, lines: list[str]) -> str:
    """The entry as it was written, under a heading that keeps its date and topic."""
    head = decision.head
    own = lines[decision.start : decision.end]
    if own[0].lstrip().startswith("|"):
        # A row means nothing without its header, so it becomes a bullet. That may not hold it all.
        whole = set(words.runs(own[0])) <= set(words.runs(head.text))
        own = head.lines + [f"  As written: {own[0].strip()}"] * (not whole)
    if head.kind != "heading" or decision.date not in "\n".join(own):
        topics = [p.title for p in head.parents if p.level > 1 and decision.date not in p.title]
        marks = "#" * max((head.level or 3) - 1, 1)
        own = [" ".join([marks, decision.date, *topics[-1:]]), *own]
    return "\n".join([*own, entries.end_mark(decision.id)])


def _add(file: File, month: str, blocks: list[str]) -> None:
    """The digest is made afresh, since a merge may have doubled it."""
    title, existing = f"# Archived decisions, {month}", file.read(masked=False)
    kept = []
    in_head = True
    for line in existing.split("\n"):
        in_head = line == title or (in_head and (not line or line.startswith(decisions.DIGEST)))
        kept += [] if in_head and line else [line]
    body = "\n".join(kept).strip()
    # A crash or a merge can leave an entry in both files. Only its very text shows that.
    there = f"\n{redact.redact(body)}\n"
    body = "\n\n".join([body, *(b for b in blocks if f"\n{b}\n" not in there)]).strip()
    listed = (
        f"{d.id}: {display.clip(d.title, 100)}"
        for d in decisions.parse(f"{title}\n{body}", file.name)
    )
    digest = [
        f"{decisions.DIGEST}{line}  " for line in ("in force unless marked superseded.", *listed)
    ]
    file.write("\n".join([title, "", *digest, "", body, ""]))
