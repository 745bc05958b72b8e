"""Where OpenCode's payloads show what the user said, refused and took back."""

from __future__ import annotations

from typing import Any

from memory_harness.events import Event, JournalItem
from memory_harness.hosts import bridge, common
from memory_harness.hosts.words import (
    reworded,
    todo_list,
)
from memory_harness.text.fastjson import table, tables, text

# How 1.19.5 words a refusal at the prompt, and one by a rule. Version 2 says it in fields.
_REFUSALS = ("The user rejected permission", "The user has specified a rule")
_WITH_FEEDBACK = (
    "The user rejected permission to use this specific tool call with the following feedback: "
)
# What `opencode run` 2.2.5 gives as the user's feedback.
_NOBODY_TO_ASK = "This non-interactive run cannot ask the user"


def add_prompt(event: Event, payload: dict[str, Any], *, delivered: bool) -> None:
    event.prompt = "\n".join(text(part.get("text")) for part in tables(payload.get("parts")))
    bridge.add_prompt(
        event, _typed(payload), queued=bool(payload.get("queued")), delivered=delivered
    )


def add_earlier(event: Event, payload: dict[str, Any]) -> None:
    """The script sends what happened between two hooks with the second of them."""
    event.declined = _declined(payload)
    event.for_journal[:0] = _corrections(payload) + _rejections(payload)


def in_call(raw: dict[str, Any]) -> list[JournalItem]:
    given = table(raw.get("input"))
    answers = table(raw.get("details")).get("answers")
    if raw.get("name") == "todowrite":
        return todo_list(given.get("todos"), "content")
    if raw.get("name") != "question" or not isinstance(answers, list):
        return []
    pairs = zip(answers, tables(given.get("questions")), strict=False)
    return [
        JournalItem("answer", common.flatten(a), text(asked.get("question"))) for a, asked in pairs
    ]


def _declined(payload: dict[str, Any]) -> list[str]:
    failed = tables(payload.get("failed_commands"))
    return [
        command for call in failed if _is_refused(call) and (command := text(call.get("command")))
    ]


def _is_refused(call: dict[str, Any]) -> bool:
    return call.get("declined") is True or text(call.get("error")).startswith(_REFUSALS)


def _typed(payload: dict[str, Any]) -> str:
    """A command's parts hold its template, and synthetic ones a file or a plugin's words."""
    own = (part for part in tables(payload.get("parts")) if not part.get("synthetic"))
    words = (text(payload.get("command")) or "\n".join(text(p.get("text")) for p in own)).strip()
    # `opencode run` puts quotes around an argument that has a space.
    inside = words[1:-1]
    quoted = words == f'"{inside}"' and " " in inside and '"' not in inside.replace('\\"', "")
    return inside.replace('\\"', '"') if quoted else words


def _corrections(payload: dict[str, Any]) -> list[JournalItem]:
    """Earlier prompts that were undone, or that another plugin stopped or changed."""
    found = []
    for prompt in tables(payload.get("corrections")):
        turn = bridge.turn_of(prompt)
        if since := text(prompt.get("since")):
            found.append(JournalItem("rewound-since", "", since))
        elif turn and "sent" in prompt:
            sent = _typed({"parts": prompt["sent"], "command": prompt.get("sent_command")})
            found += reworded(_typed(prompt), sent, turn)
        elif turn:
            # A prompt that was typed in mid-turn is found by its words, any other by its turn.
            found.append(JournalItem("rewound", _typed(prompt), turn))
    return found


def _rejections(payload: dict[str, Any]) -> list[JournalItem]:
    found = []
    for call in tables(payload.get("failed_commands")):
        if feedback := _feedback(call):
            about = f"{text(call.get('tool'))} {text(call.get('command') or call.get('path'))}"
            found.append(JournalItem("rejection", feedback, about.strip()))
    return found


def _feedback(call: dict[str, Any]) -> str:
    error = text(call.get("error"))
    if error.startswith(_WITH_FEEDBACK):
        return error.removeprefix(_WITH_FEEDBACK)
    feedback = text(call.get("feedback"))
    return "" if feedback.startswith(_NOBODY_TO_ASK) else feedback
