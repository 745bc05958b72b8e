"""Moving old decisions into monthly files, where they stay searchable and in force."""

from __future__ import annotations

import datetime
from itertools import groupby

from memory_harness import text
from memory_harness.memory import decisions, entries
from memory_harness.memory.decisions import Decision
from memory_harness.project import ARCHIVE, Project

KEPT_NEWEST = 20
KEPT_DAYS = 30
_DIGEST_END = "<!-- end digest -->"


def due(found: list[Decision]) -> list[Decision]:
    """An undated decision stays: it may be from today."""
    cutoff = (datetime.date.today() - datetime.timedelta(days=KEPT_DAYS)).isoformat()
    return [
        decision
        for decision in found[:-KEPT_NEWEST]
        if "" < decision.date <= cutoff
        and not decision.pinned
        and (decision.superseded or not decision.field("constraints"))
    ]


def file_for(decision: Decision) -> str:
    return f"{ARCHIVE}/decisions-{decision.date[:7]}.md"


def collect(project: Project, *, dry_run: bool) -> list[Decision]:
    with project.store.lock("memory", entries.WAIT_SECONDS):
        name = project.decisions
        content = project.read(name, masked=False)
        moving, lines = due(decisions.parse(content, name)), content.split("\n")
        if dry_run or not moving:
            return moving
        # The archive is written first: a crash in between leaves two copies, never none.
        for target, month in groupby(sorted(moving, key=file_for), key=file_for):
            _add(project, target, [_block(decision, lines) for decision in month])
        gone = {number for decision in moving for number in _span(decision, lines)}
        project.write(
            name, "\n".join(line for n, line in enumerate(lines) if n not in gone).rstrip() + "\n"
        )
    return moving


def _span(decision: Decision, lines: list[str]) -> range:
    """The entry's lines, with its end mark and, after a heading's entry, the blank line."""
    end = decision.end + (lines[decision.end : decision.end + 1] == [entries.end_mark(decision.id)])
    spaced = decision.head.kind == "heading" and lines[end : end + 1] == [""]
    return range(decision.start, end + spaced)


def _block(decision: Decision, lines: list[str]) -> str:
    """The entry as it was written, under a heading that keeps its date and topic."""
    head, own = decision.head, lines[decision.start : decision.end]
    if own[0].lstrip().startswith("|"):
        own = head.lines
    if head.kind != "heading" or decision.date not in "\n".join(own):
        topics = [p.title for p in head.parents if p.level > 1 and decision.date not in p.title]
        marks = "#" * max((head.level or 3) - 1, 1)
        own = [" ".join([marks, decision.date, *topics[-1:]]), *own]
    return "\n".join([*own, entries.end_mark(decision.id)])


def _add(project: Project, name: str, blocks: list[str]) -> None:
    existing = project.read(name, masked=False)
    body = existing.partition(_DIGEST_END)[2] if _DIGEST_END in existing else existing
    body = "\n\n".join(
        [body.strip(), *(block for block in blocks if block not in existing)]
    ).strip()
    digest = [f"> {d.id}: {text.clip(d.title, 100)}  " for d in decisions.parse(body, name)]
    title = existing.partition("> Digest")[0].strip() if _DIGEST_END in existing else ""
    title = title or f"# Archived decisions, {name[-10:-3]}"
    top = [title, "", "> Digest. These stay in force unless marked as superseded.  ", *digest]
    project.write(name, "\n".join([*top, _DIGEST_END, "", body, ""]))
