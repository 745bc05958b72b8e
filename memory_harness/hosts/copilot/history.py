"""What Copilot CLI's events.jsonl shows of the prompts that the hooks have heard, as of 1.0.102.

Each run of the prompt hooks has a row with its input, and then one with their output.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from memory_harness.events import BUNDLE_NAME, Bookmark, Event, JournalItem
from memory_harness.hosts import common, lookup
from memory_harness.hosts.copilot import rows
from memory_harness.hosts.copilot.turns import turn_id
from memory_harness.hosts.transcripts import Transcript
from memory_harness.hosts.words import reworded
from memory_harness.text.fastjson import table, text

_HOOK = "userPromptSubmitted"


def _prompt_hooks(path: str, position: int, kind: str) -> Iterator[dict[str, Any]]:
    """The data of the main agent's rows of this kind, newest first."""
    for row in Transcript(path, position).rows(_HOOK.encode()):
        data = table(row.get("data"))
        is_a_subagents = row.get("agentId") or table(data.get("input")).get("agentId")
        if row.get("type") == kind and data.get("hookType") == _HOOK and not is_a_subagents:
            yield data


def _input_of(path: str, ending: dict[str, Any]) -> dict[str, Any]:
    for start in _prompt_hooks(path, 0, "hook.start"):
        if start.get("hookInvocationId") == ending.get("hookInvocationId"):
            return table(start.get("input"))
    return {}


def _changed_by_hooks(bookmark: Bookmark) -> list[JournalItem]:
    """The prompts that another hook blocked, or gave other words."""
    found = []
    for ending in _prompt_hooks(bookmark.transcript, bookmark.position, "hook.end"):
        output = table(ending.get("output"))
        was_blocked = output.get("decision") == "block"
        sent = text(output.get("modifiedPrompt"))
        given = _input_of(bookmark.transcript, ending) if was_blocked or sent else {}
        turn = turn_id(given)
        if turn and was_blocked:
            found.append(JournalItem("rewound", "", turn))
        elif turn:
            found += reworded(text(given.get("prompt")), sent, turn)
    return found


def _rewound(path: str) -> list[JournalItem]:
    """A rewind cuts the file off at a prompt's message, just after the rows of its hooks."""
    found = []
    after_rewind = False
    file = Transcript(path)
    for kind, data in rows.of_kinds(file, "session.info", "hook.start", "user.message"):
        if kind == "user.message":
            break
        if data.get("infoType") == "rewind":
            after_rewind = True
        elif after_rewind and data.get("hookType") == _HOOK:
            after_rewind = False
            if turn := turn_id(table(data.get("input"))):
                found.append(JournalItem("rewound-from", "", turn))
    return found


def _has_bundle(path: str) -> bool:
    """The start's context travels with the first prompt after it, and goes with that."""
    was_sent = False
    kinds = ("user.message", "hook.end", "session.resume")
    for kind, data in rows.of_kinds(Transcript(path), *kinds):
        if kind == "session.resume":
            break
        was_sent |= kind == "user.message" or data.get("hookType") == "postToolUse"
        if was_sent and BUNDLE_NAME in common.flatten(data.get("output")):
            return True
    return False


def _turns(path: str) -> set[str]:
    starts = _prompt_hooks(path, 0, "hook.start")
    return {turn_id(table(start.get("input"))) for start in starts} - {""}


def left_behind(path: str, parent_path: str) -> list[JournalItem] | None:
    """A fork's start waits for its first prompt, and the parent may have gone on by then."""
    kept = _turns(path)
    if not kept:
        return None
    # Only the end of a long file is read, so an older turn can be missing from what was.
    oldest = min(map(int, kept))
    later = (turn for turn in _turns(parent_path) - kept if int(turn) > oldest)
    return [JournalItem("rewound", "", turn) for turn in sorted(later)]


def parent_of(path: str, session: str) -> str:
    """Only a notice names it: `Forked from "NAME" (PARENT) as "NAME (fork)" (SESSION).`"""
    for _, data in rows.of_kinds(Transcript(path), "session.info"):
        notice = text(data.get("message"))
        is_a_forks = data.get("infoType") == "fork" and notice.startswith("Forked from ")
        if is_a_forks and session in notice:
            words = (word.strip("().") for word in notice.split())
            ids = (word for word in words if re.fullmatch(lookup.UUID, word))
            return next((other for other in ids if other != session), "")
    return ""


def correct(event: Event, bookmark: Bookmark) -> None:
    """Put on the event what the transcript shows of earlier prompts."""
    marks = _changed_by_hooks(bookmark) + _rewound(bookmark.transcript)
    event.for_journal[:0] = marks
    if event.kind == "prompt" and any(mark.kind == "rewound-from" for mark in marks):
        event.bundle_lost = not _has_bundle(bookmark.transcript)
