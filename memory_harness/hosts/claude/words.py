"""Where Claude Code shows what the user said, and how to tell that from its own text."""

from __future__ import annotations

from typing import Any

from memory_harness.events import PASTE_BEGIN, PASTE_END, JournalItem
from memory_harness.hosts.claude.rows import REJECTED, SUBAGENT_REJECTED
from memory_harness.hosts.common import flatten
from memory_harness.hosts.words import todo_list, without_blocks
from memory_harness.text.fastjson import table, tables, text

_MACHINE_OPENINGS = (
    *("<task-notification", "<teammate-message", "<agent-message", "<cross-session-message"),
    *("<local-command-", "<bash-stdout", "<bash-stderr", "<bash-input", "<command-message"),
    *("<command-name", "<channel ", "<scheduled-task", "<tick>", "<<autonomous-loop"),
    *("[SYSTEM NOTIFICATION", "[Request interrupted by user", "Stop hook feedback:"),
    *("Another Claude session sent a message", "Base directory for this skill:"),
    "This session is being continued from a previous conversation",
)
_ADDED_BLOCKS = ("system-reminder", "ide_selection", "ide_opened_file", "ide_diagnostics")
FEEDBACK = "the user said:\n"
_SUBAGENT_FEEDBACK = "The user said:\n"
_AFTER_ANSWERS = (". Read the answers carefully", ". You can now continue")


def typed(kind: str, content: str, about: str = "") -> list[JournalItem]:
    """The user's own part of the content, if it has one, with our marks around each paste."""
    words = without_blocks(content, _ADDED_BLOCKS)
    if not words or words.startswith(_MACHINE_OPENINGS):
        return []
    for tag, mark in (("<pasted_content", PASTE_BEGIN), ("</pasted_content", PASTE_END)):
        first, *rest = words.split(f'{tag} id="')
        words = mark.join([first, *(part.partition('">')[2] for part in rest)])
    return [JournalItem(kind, words, about)]


def in_payload(kind: str, payload: dict[str, Any]) -> list[JournalItem]:
    if kind == "prompt" and not payload.get("agent_id"):
        return typed("prompt", text(payload.get("prompt")))
    return typed("compact", text(payload.get("custom_instructions")))


def in_call(name: str, given: dict[str, Any], result: str) -> list[JournalItem]:
    """The adapter asks only about calls that never ran, and about its `_TOOLS_WITH_WORDS`."""
    if result.startswith((REJECTED, SUBAGENT_REJECTED)):
        subject = text(given.get("command") or given.get("file_path"))
        about = "the plan" if name == "ExitPlanMode" else f"{name} {subject}".strip()
        return typed("rejection", _reason_in(result), about)
    if name == "AskUserQuestion":
        return _answers([text(q.get("question")) for q in tables(given.get("questions"))], result)
    if name == "ExitPlanMode" and result.startswith("User has approved"):
        # The result has the plan as the user edited it.
        approved = result.partition("\n## Approved Plan")[2].partition("\n")[2]
        plan = without_blocks(approved, _ADDED_BLOCKS) or text(given.get("plan"))
        return [JournalItem("plan", plan, text(given.get("planFilePath")))]
    if name == "TodoWrite":
        return todo_list(given.get("todos"), "content")
    if name == "TaskCreate" and result.startswith("Task #"):
        number = result.removeprefix("Task #").partition(" ")[0]
        return [JournalItem("todo", text(given.get("subject")), number)]
    if name == "TaskUpdate":
        kind = _kind_of_update(given.get("status"))
        return [JournalItem(kind, text(given.get("subject")), str(given.get("taskId")))]
    return []


def _kind_of_update(status: object) -> str:
    if status in ("completed", "deleted"):
        return "todo-closed"
    return "todo" if status else "todo-renamed"


def _reason_in(rejection: str) -> str:
    mark = FEEDBACK if rejection.startswith(REJECTED) else _SUBAGENT_FEEDBACK
    return rejection.partition(mark)[2]


def _answers(questions: list[str], result: str) -> list[JournalItem]:
    """They come only as prose, `"Q"="A", "Q2"="B". More`, and an answer may hold any character."""
    end = max(map(result.rfind, _AFTER_ANSWERS))
    said = result[:end] if end > 0 else result
    starts = sorted((said.find(f'"{q}"='), q) for q in questions if f'"{q}"=' in said)
    ends = [start for start, _ in starts[1:]] + [len(said)]
    found = []
    for (start, question), end in zip(starts, ends, strict=False):
        answer = said[start + len(question) + 3 : end].removesuffix(", ")
        if answer.startswith('"') and answer.endswith('"'):
            answer = answer[1:-1]
        found += typed("answer", answer, question)
    return found


def in_rows(rows: list[dict[str, Any]]) -> list[JournalItem]:
    """What reaches no hook, and what a hook took for the user's words that never was."""
    return [heard for row in rows for heard in _in_row(row)]


def _text_of(content: object) -> str:
    blocks = (text(block.get("text")) for block in tables(content))
    return text(content) or "\n".join(filter(None, blocks))


def content_of(row: dict[str, Any]) -> str:
    return _text_of(table(row.get("message")).get("content"))


def prompt_in(row: dict[str, Any]) -> str:
    """The prompt as the hook had it. Empty if it was the client's own text."""
    content = content_of(row)
    if content.startswith(("<command-message>", "<command-name>")):
        name = content.partition("<command-name>")[2].partition("</command-name>")[0]
        arguments = content.partition("<command-args>")[2].rpartition("</command-args>")[0]
        content = f"{name} {arguments}"
    return "".join(said.text for said in typed("prompt", content))


def queued_in(row: dict[str, Any]) -> str:
    """The user's words that the row shows to have entered the client's queue, if any."""
    content = ""
    if row.get("operation") == "enqueue":
        content = text(row.get("content"))
    elif row.get("type") == "attachment":
        content = _text_of(table(row.get("attachment")).get("prompt"))
    return "".join(said.text for said in typed("queued", content))


def _in_row(row: dict[str, Any]) -> list[JournalItem]:
    if row.get("type") == "queue-operation" and row.get("operation") == "popAll":
        return typed("withdrawn", text(row.get("content")))  # Queued, and then taken back.
    if row.get("type") != "user":
        return []
    if plan := text(row.get("planContent")):  # "Yes, clear context" on a plan.
        return [
            JournalItem("plan", plan),
            *typed("approval", text(row.get("planFeedback")), "the plan"),
        ]
    found = with_approval(row) if is_approved_by_user(row) else []
    for block in tables(table(row.get("message")).get("content")):
        result = flatten(block.get("content"))
        if result.startswith((REJECTED, SUBAGENT_REJECTED)) and not block.get("is_error"):
            found += typed("withdrawn", _reason_in(result))  # A tool printed that.
    return found


def is_approved_by_user(row: dict[str, Any]) -> bool:
    decision = table(row.get("permissionDecision"))
    return text(decision.get("source")).startswith("user") and decision.get("decision") == "accept"


def with_approval(row: dict[str, Any]) -> list[JournalItem]:
    """What the user typed on approving the call whose result this is."""
    about = "the plan" if table(row.get("toolUseResult")).get("plan") else "a tool call"
    blocks = tables(table(row.get("message")).get("content"))
    texts = (text(block.get("text")) for block in blocks if block.get("type") == "text")
    return [said for content in texts for said in typed("approval", content, about)]
