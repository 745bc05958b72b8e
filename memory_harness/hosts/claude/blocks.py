"""The prompts that another hook has blocked.

2.1.358 does not wait for our hook once another has blocked, so its row of the block can come before
or after we hear the prompt, and a hook can have the text left out of it. In mid-turn it writes
no row at all. So a blocked prompt is known by the row that it lacks.
"""

from __future__ import annotations

from memory_harness.events import JournalItem
from memory_harness.hosts.claude import rows, words
from memory_harness.hosts.transcripts import Transcript
from memory_harness.text.fastjson import text

_BLOCKED = "UserPromptSubmit operation blocked by hook"
_CUES = (_BLOCKED.encode(), b'"queue-operation"', b'"queued_command"', *rows.PROMPT_CUES)


def never_sent(transcript: str, requests: list[JournalItem]) -> list[JournalItem]:
    """`requests` are oldest first."""
    turns = {request.about for request in requests}
    begun: set[str] = set()
    queued: set[str] = set()
    blocks = 0
    for row in Transcript(transcript).rows(*_CUES):
        if row.get("type") == "system" and text(row.get("content")).startswith(_BLOCKED):
            blocks += 1
        elif rows.is_prompt_row(row):
            begun.add(text(row.get("promptId")))
            if begun >= turns:
                break
        elif typed := words.queued_in(row):
            queued.add(typed)

    prompts = [r for r in requests if r.kind == "prompt" and r.about not in begun]
    found = prompts[::-1][:blocks]
    in_mid_turn = [r for r in requests if r.kind == "queued" and r.about in begun]
    missing = [request for request in in_mid_turn if request.text not in queued]
    # A row may spell a prompt otherwise than the journal does, as when that masks a secret.
    unmatched = queued - {request.text for request in requests}
    if len(missing) > len(unmatched):
        found += missing
    return found
