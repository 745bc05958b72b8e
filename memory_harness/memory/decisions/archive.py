"""Moving old decisions into monthly files, where they stay searchable and in force."""

from __future__ import annotations

import datetime
from itertools import groupby

from memory_harness.memory import markdown, writing
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.decisions import dictated, originals
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.decisions.read import Decision
from memory_harness.project import inventory
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.text import display, redact, words

KEPT_NEWEST = 20
KEPT_DAYS = 30


def due(content: str, found: list[Decision]) -> list[Decision]:
    """An undated decision stays, as it may be from today. So does one that prose qualifies."""
    prose = markdown.parse(decisions.prose_between(content, found))
    # The sections below the title that hold prose beside their decisions.
    qualified = {u.parents[-1].start for u in prose if u.kind != "heading" and len(u.parents) > 1}
    lines = content.split("\n")
    cutoff = (datetime.date.today() - datetime.timedelta(days=KEPT_DAYS)).isoformat()
    moving = []
    for decision in found[:-KEPT_NEWEST]:
        if not decision.date or decision.date > cutoff or decision.pinned:
            continue
        still_binds = not decision.status and _constrains(decision)
        is_qualified = any(parent.start in qualified for parent in decision.head.parents)
        if not still_binds and not is_qualified and _reads_alike_alone(decision, lines):
            moving.append(decision)
    return moving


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
    with project.store.lock("memory", writing.WAIT_SECONDS):
        file = project.locations.decisions()
        content = file.read_whole()
        moving = due(content, decisions.parse(content, file.name, decided.replaced(project)))
        lines = content.split("\n")
        if dry_run or not moving:
            return moving
        # The archive is written first: a crash in between leaves two copies, never none.
        for month, group in groupby(sorted(moving, key=month_of), key=month_of):
            target = inventory.archive_of(project.locations, month)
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
    end = decision.end
    if end < len(lines) and lines[end] == dictated.end_mark(decision.id):
        end += 1
    if decision.head.kind == "heading" and end < len(lines) and not lines[end]:
        end += 1
    return range(decision.start, end)


def _block(decision: Decision, lines: list[str]) -> str:
    """The entry as it was written, under a heading that keeps its date and topic."""
    head = decision.head
    own = lines[decision.start : decision.end]
    if own[0].lstrip().startswith("|"):
        # A row means nothing without its header, so it becomes a bullet, which may lose words.
        row = own[0]
        own = list(head.lines)
        if not set(words.runs(row)) <= set(words.runs(head.text)):
            own.append(f"  As written: {row.strip()}")
    if head.kind != "heading" or decision.date not in "\n".join(own):
        topics = [p.title for p in head.parents if p.level > 1 and decision.date not in p.title]
        level = max(head.level - 1, 1) if head.level else 2
        own = [" ".join(["#" * level, decision.date, *topics[-1:]]), *own]
    return "\n".join([*own, dictated.end_mark(decision.id)])


def _add(file: File, month: str, blocks: list[str]) -> None:
    """The digest is made afresh, since a merge may have doubled it."""
    title = f"# Archived decisions, {month}"
    body = _without_title_and_digest(file.read(masked=False), title)
    # A crash or a merge can leave an entry in both files. Only its very text shows that.
    there = f"\n{redact.redact(body)}\n"
    new = [block for block in blocks if f"\n{block}\n" not in there]
    body = "\n\n".join([body, *new]).strip()
    listed = ["in force unless marked superseded."]
    for decision in decisions.parse(f"{title}\n{body}", file.name):
        listed.append(f"{decision.id}: {display.clip(decision.title, 100)}")
    digest = [f"{decisions.DIGEST}{line}  " for line in listed]
    file.write("\n".join([title, "", *digest, "", body, ""]))


def _without_title_and_digest(content: str, title: str) -> str:
    kept = []
    in_head = True
    for line in content.split("\n"):
        if line == title:
            in_head = True
        elif not (in_head and line.startswith(decisions.DIGEST)):
            kept.append(line)
            if line:
                in_head = False
    return "\n".join(kept).strip()
