"""The prompts that the user took back, with /rewind or by resuming at an earlier message.

No hook fires, and 2.1.358 writes nothing at the time. But each row names the row before it, so the
next one passes over what was taken back.

The first step of each turn loads this module, so it imports nothing costly.
"""

from __future__ import annotations

from memory_harness.events import Bookmark, JournalItem
from memory_harness.hosts.claude import rows
from memory_harness.hosts.transcripts import Transcript
from memory_harness.text.fastjson import table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any


def linked_rows(transcript: str) -> Iterator[dict[str, Any]]:
    """The main agent's rows, newest first."""
    for row in Transcript(transcript).rows(b'"parentUuid"'):
        if text(row.get("uuid")) and not row.get("isSidechain"):
            yield row


def can_show(transcript: str) -> bool:
    return next(linked_rows(transcript), None) is not None


def _as_rewound(row: dict[str, Any]) -> list[JournalItem]:
    if not rows.is_prompt_row(row):
        return []
    from memory_harness.hosts.claude import words

    # A fork gives all that it copies a new `promptId`.
    turn_id = text(row.get("turnPromptId") or row.get("promptId"))
    typed = words.prompt_in(row)
    return [JournalItem("rewound", typed, turn_id)] if typed or turn_id else []


def _parent(row: dict[str, Any]) -> str:
    """The row that this one links to. Empty where the link cannot show a rewind."""
    if not rows.is_boundary(row):
        return text(row.get("parentUuid"))
    # A compaction of a part also passes over prompts, but those live on in its summary.
    details = table(row.get("compactMetadata"))
    is_of_the_whole = details.get("trigger") == "manual" and "messagesSummarized" not in details
    return text(row.get("logicalParentUuid")) if is_of_the_whole else ""


def since(bookmark: Bookmark) -> list[JournalItem]:
    """What the new prompts and compactions have passed over."""
    starts = {
        text(row.get("uuid"))
        for row in rows.starts_and_decisions(bookmark)
        if rows.is_prompt_row(row) or rows.is_boundary(row)
    }
    starts.discard("")
    if not starts:
        return []
    passed_over = prompts_passed(linked_rows(bookmark.transcript), starts)
    return [mark for row in passed_over for mark in _as_rewound(row)]


def prompts_passed(
    newest_first: Iterable[dict[str, Any]], starts: set[str]
) -> list[dict[str, Any]]:
    """The prompts that lie between one of the `starts` and the rows that it goes on from."""
    found: list[dict[str, Any]] = []
    passed_over: list[dict[str, Any]] = []
    wanted = ""  # The row that the last link names. All rows up to it were passed over.
    for row in newest_first:
        is_start = row["uuid"] in starts
        starts.discard(row["uuid"])
        if row["uuid"] == wanted or (is_start and not wanted):
            # Only a link that leads somewhere is evidence.
            found += passed_over
            passed_over = []
            wanted = "" if row.get("type") == "assistant" and not starts else _parent(row)
        elif rows.is_boundary(row):
            # What a compaction preserves is linked out of order.
            passed_over = []
            wanted = ""
        elif wanted and rows.is_prompt_row(row):
            passed_over.append(row)
        if not (wanted or starts):
            break
    return found


def left_behind(transcript: str, parent_transcript: str) -> list[JournalItem] | None:
    """The parent's prompts after the last row that the fork has copied."""
    copied = set()
    for row in linked_rows(transcript):
        copied.add(row["uuid"])
        copied.add(text(table(row.get("forkedFrom")).get("messageUuid")))
        copied.add(text(row.get("logicalParentUuid")))
    if not copied:
        return None
    found: list[JournalItem] = []
    for row in linked_rows(parent_transcript):
        if row["uuid"] in copied:
            return found
        found += _as_rewound(row)
    return []
