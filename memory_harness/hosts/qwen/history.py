"""What Qwen Code's transcript shows of the prompts that the hooks have heard, as of 0.24.4."""

from __future__ import annotations

from typing import Any

from memory_harness.events import Bookmark, Event, JournalItem
from memory_harness.hosts import lookup, transcripts
from memory_harness.hosts.transcripts import Transcript
from memory_harness.hosts.words import without_blocks, without_quoted_files
from memory_harness.text.fastjson import table, tables, text

_MID_TURN = "mid_turn_user_message"


def blocked(event: Event, bookmark: Bookmark) -> list[JournalItem]:
    """A prompt's row is written as soon as the hooks let it through, and a blocked one has none."""
    if not (bookmark.after_prompt and bookmark.transcript):
        return []
    rows = Transcript(bookmark.transcript, bookmark.position).rows(b'"user"')
    subtypes = [row.get("subtype") for row in rows if row.get("type") == "user"]
    if None in subtypes:  # The row of a typed prompt has no subtype.
        return []
    # A turn that the client began by itself has a row of its own kind.
    was_asked = not subtypes and event.kind in ("step", "stop", "interrupt")
    return [] if was_asked else [JournalItem("blocked", "")]


def _typed(row: dict[str, Any], rows_by_id: dict[str, dict[str, Any]]) -> str:
    """The words as the hook was given them. Those of a command or an `@` are in the row before."""
    if shown := text(table(row.get("systemPayload")).get("displayText")):
        return shown
    parts = tables(table(row.get("message")).get("parts"))
    sent = without_quoted_files("".join(text(part.get("text")) for part in parts))
    before = table(rows_by_id.get(text(row.get("parentUuid")), {}).get("systemPayload"))
    if before.get("phase") == "result":
        result = rows_by_id[row["parentUuid"]]
        before = table(rows_by_id.get(text(result.get("parentUuid")), {}).get("systemPayload"))
    if before.get("sentToModel"):
        return text(before.get("rawCommand"))
    return text(before.get("userText")) or without_blocks(sent, ("system-reminder",))


def rewound(bookmark: Bookmark) -> list[JournalItem]:
    """Each row names the row before it. A rewind's row names the last one that stays."""
    if transcripts.was_cut_short(bookmark):
        return []
    new = transcripts.rows_since(bookmark, b'"rewind"')
    rewinds = [text(row.get("uuid")) for row in new if row.get("subtype") == "rewind"]
    if not rewinds:
        return []
    rows = list(Transcript(bookmark.transcript).rows(b'"parentUuid"'))[::-1]
    rows_by_id = {text(row.get("uuid")): row for row in rows if not row.get("isSidechain")}
    ids = list(rows_by_id)
    found = []
    for rewind in rewinds:
        if rewind not in rows_by_id:
            continue
        last = ids[max(ids.index(rewind) - 1, 0)]
        for row in _passed_over(rows_by_id, last, text(rows_by_id[rewind].get("parentUuid"))):
            if row.get("type") == "user" and row.get("subtype") in (None, _MID_TURN):
                found.append(JournalItem("rewound", _typed(row, rows_by_id)))
    return found


def _passed_over(
    rows_by_id: dict[str, dict[str, Any]], last: str, kept: str
) -> list[dict[str, Any]]:
    """Newest first. Nothing, unless the links lead back to the row that stays."""
    found: dict[str, dict[str, Any]] = {}
    while last != kept:
        if last not in rows_by_id or last in found:
            return []
        found[last] = rows_by_id[last]
        last = text(rows_by_id[last].get("parentUuid"))
    return list(found.values())


def parent_of(transcript: str) -> str:
    """A fork's transcript begins with its parent's rows, each marked as a copy."""
    return text(table(lookup.first_row(transcript).get("forkedFrom")).get("sessionId"))
