"""What Gemini CLI's transcript shows of the prompts that the hooks have heard, as of 0.72.0.

It is a log of changes: a message is written under its id, and later rows take messages out.
"""

from __future__ import annotations

import os
import sys
from typing import Any

from memory_harness.events import Bookmark, Event, JournalItem
from memory_harness.hosts import common, lookup, transcripts
from memory_harness.hosts.transcripts import Transcript
from memory_harness.hosts.words import without_blocks, without_quoted_files
from memory_harness.messages import host_messages
from memory_harness.system import files
from memory_harness.text.fastjson import table, tables, text

Messages = dict[str, dict[str, Any]]

_REMOVALS = (b'"$rewindTo"', b'"removeIds"')
_USERS = (b'"type":"user"',)
_CHANGES = (*_REMOVALS, *_USERS, b'"type":"gemini"', b'"messages"')
_IMPORTED = "Imported session from "


def _words(content: object) -> str:
    whole = text(content) or "".join(text(part.get("text")) for part in tables(content))
    own = without_blocks(whole, ("hook_context", "session_context"))
    return without_quoted_files(own.partition("<hook_context>")[0])


def _sent(message: dict[str, Any]) -> str:
    """A prompt as the hook was given it. Empty for any other message."""
    return _words(message.get("content")) if message.get("type") == "user" else ""


def _typed(message: dict[str, Any]) -> str:
    return _words(message.get("displayContent")) or _sent(message)


def _as_journalled(message: dict[str, Any]) -> str:
    """A custom command is kept as it was typed."""
    return _typed(message) if _typed(message).startswith("/") else _sent(message)


def _last_prompt(event: Event, bookmark: Bookmark) -> list[JournalItem]:
    """A blocked prompt gets no row. The row of any other prompt has what the user typed."""
    new = list(Transcript(bookmark.transcript, bookmark.position).rows(*_USERS))
    prompt = next(filter(_sent, new), None)
    if prompt is None:
        was_asked = event.kind in ("step", "stop")
        if was_asked or new or _is_of_unknown_form(bookmark.transcript):
            return []
        return [JournalItem("blocked", "")]
    if _typed(prompt) == _sent(prompt):
        return []
    if _is_a_hooks_reason(bookmark.transcript, prompt):
        return [JournalItem("withdrawn", _sent(prompt))]
    return [JournalItem("reworded", _typed(prompt))] if _typed(prompt).startswith("/") else []


def _is_of_unknown_form(transcript: str) -> bool:
    """In a transcript of unknown form, the lack of a row shows nothing."""
    opening = lookup.first_row(transcript)
    return bool(opening) and "projectHash" not in opening


def _is_a_hooks_reason(transcript: str, prompt: dict[str, Any]) -> bool:
    """A stop hook's reason comes back as a prompt, with the typed words of the one before it."""
    rows = Transcript(transcript).rows(*_USERS, b'"type":"warning"')
    earlier = (row for row in rows if row.get("id") != prompt.get("id"))
    for row in earlier:
        if row.get("type") == "warning" and text(row.get("content")).endswith(_sent(prompt)):
            return True
        if _sent(row):
            # The same command, run again, can have another body.
            is_command = _typed(prompt).startswith("/")
            return _typed(row) == _typed(prompt) and _sent(row) != _sent(prompt) and not is_command
    return False


def _apply(row: dict[str, Any], messages: Messages) -> None:
    if "$rewindTo" in row:
        ids = list(messages)
        removed = ids[ids.index(row["$rewindTo"]) :] if row["$rewindTo"] in ids else []
    else:
        removed = common.strings(table(row.get("$patch")).get("removeIds"))
    for message_id in removed:
        messages.pop(message_id, None)
    replacement = table(row.get("$set")).get("messages")  # Up to 0.61.
    if isinstance(replacement, list):
        messages.clear()
    for message in tables(replacement) or [row]:
        if text(message.get("id")):
            messages[message["id"]] = message


def _dropped_from_the_end(before: Messages, after: Messages) -> list[dict[str, Any]]:
    """Esc drops a prompt that has no answer yet. `/chat resume` writes what it keeps anew."""
    unanswered: list[dict[str, Any]] = []
    for message in before.values():
        if message.get("type") == "gemini":
            unanswered = []
        else:
            unanswered.append(message)
    gone = [message for key, message in before.items() if key not in after and _sent(message)]
    if all(message in unanswered for message in gone):
        return gone
    # The copy joins prompts that have no answer between them.
    kept = "".join(map(_sent, after.values()))
    copied = ""
    for at, message in enumerate(gone, 1):
        copied += _sent(message)
        if copied == kept:
            return gone[at:]
    return []


def _as_rewound(gone: list[dict[str, Any]]) -> list[JournalItem]:
    """Newest first. A stop hook's reason is left out, as it would pass for its turn's command."""
    prompts: list[dict[str, Any]] = []
    for message in filter(_sent, gone):
        last = prompts[-1] if prompts else {}
        if _typed(message) != _typed(last) or _sent(message) == _sent(last):
            prompts.append(message)
    return [JournalItem("rewound", _as_journalled(prompt)) for prompt in reversed(prompts)]


def _taken_back(bookmark: Bookmark) -> tuple[list[JournalItem], Messages]:
    """The prompts that the new rows take back, and the messages that are left."""
    new = transcripts.rows_since(bookmark, *_CHANGES)
    rows = list(Transcript(bookmark.transcript).rows(*_CHANGES))[::-1]
    messages: Messages = {}
    for row in rows[: len(rows) - len(new)]:
        _apply(row, messages)
    # What a compression takes out lives on in its summary.
    compressed = any("<state_snapshot>" in _sent(row) for row in new)
    gone = []
    for row in new:
        if not ("$rewindTo" in row or "$patch" in row):
            _apply(row, messages)
            continue
        before = dict(messages)
        _apply(row, messages)
        if "$rewindTo" in row:
            gone += [message for key, message in before.items() if key not in messages]
        elif not compressed:
            gone += _dropped_from_the_end(before, messages)
    return _as_rewound(gone), messages


def _contexts(messages: Messages) -> list[str]:
    """What hooks have added to prompts and to the results of tools."""
    found = []
    for message in messages.values():
        if message.get("type") == "user":
            for block in common.flatten(message.get("content")).split("<hook_context>")[1:]:
                context = block.removeprefix(f"{host_messages.BRACKETS_ARE_ESCAPED}\n")
                found.append(context.replace("&lt;", "<").replace("&gt;", ">"))
    return found


def correct(event: Event, bookmark: Bookmark) -> None:
    """Put on the event what the rows since the last one show of earlier prompts."""
    if (event.kind, event.source) == ("session-start", "resume"):
        event.contexts_left = copied_contexts(event)
    if not bookmark.position:  # There has been no transcript to read.
        return
    marks = _last_prompt(event, bookmark) if bookmark.after_prompt else []
    was_blocked = any(mark.kind == "blocked" for mark in marks)
    has_removals = not transcripts.was_cut_short(bookmark) and transcripts.rows_since(
        bookmark, *_REMOVALS
    )
    if was_blocked or has_removals:
        rewound, messages = _taken_back(bookmark)
        marks += rewound
        if was_blocked or rewound:
            event.contexts_left = _contexts(messages)
    event.for_journal[:0] = marks


def _files_of(event: Event) -> list[str]:
    """The start of a resume or an import is told the name of another, empty file."""
    folder = os.path.dirname(event.transcript)
    ending = f"{event.session[:8]}.jsonl"
    return [os.path.join(folder, name) for name in files.names(folder) if name.endswith(ending)]


def imported_from(event: Event) -> str:
    """`--session-file` copies a session."""
    for path in _files_of(event):
        row = next(lookup.first_rows(path, b'"id"'), {})
        if text(row.get("id")).startswith("import-"):
            source = common.usable_path(text(row.get("content")).removeprefix(_IMPORTED))
            return text(lookup.first_row(os.path.join(event.cwd, source)).get("sessionId"))
    return ""


def _saved(event: Event) -> Messages:
    """The messages since the last compression."""
    messages: Messages = {}
    for path in _files_of(event):
        for row in lookup.first_rows(path, b"", sys.maxsize):
            if "<state_snapshot>" in _sent(row):
                messages.clear()
            _apply(row, messages)
    return messages


def _replayed(saved: Messages) -> Messages:
    """A resume or an import takes some prompts for commands, even if the model was sent them."""
    return {
        key: message
        for key, message in saved.items()
        if not _sent(message).lstrip().startswith(("/", "?"))
    }


def copied_contexts(event: Event) -> list[str]:
    return _contexts(_replayed(_saved(event)))
