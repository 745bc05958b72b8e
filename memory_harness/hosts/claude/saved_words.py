"""What the hooks would have heard in a session, read from Claude Code's transcript alone."""

from __future__ import annotations

import re
from typing import Any

from memory_harness.events import JournalItem
from memory_harness.hosts import saved
from memory_harness.hosts.claude import forks, rows, words
from memory_harness.hosts.claude.adapter import EDIT_TOOLS
from memory_harness.hosts.claude.saved_turns import Turns
from memory_harness.hosts.common import flatten, usable_path
from memory_harness.hosts.lookup import Row
from memory_harness.hosts.saved import Heard
from memory_harness.text.fastjson import table, tables, text

_CUES = (b'"uuid"', b'"queue-operation"')
_REJECTIONS = (rows.REJECTED, rows.SUBAGENT_REJECTED)
_INTERRUPTED = "[Request interrupted by user"
_PLAN = "Implement the following plan:"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan: "
_TAKE_WORDS = {"/compact": "compact", "/plan": "prompt"}  # Each with the kind of its words.
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")
_MAY_NEED_APPROVAL = ("Bash", "PowerShell", "Read", "WebFetch", "ExitPlanMode", *EDIT_TOOLS)
# 2.1.50 also queues a note of each task that starts, and commands, which the model never sees.
_NOT_FOR_THE_MODEL = re.compile(r'\{"task_id":|/[\w:-]+(\s|$)')
_MISTYPED_COMMAND = re.compile(r"Unknown skill: \S+")  # 2.1.50 stores this as a plain prompt.


def _heard(item: JournalItem, row: Row) -> Heard:
    branch = text(row.get("gitBranch"))
    return Heard(
        item.kind,
        item.text,
        item.about,
        time=text(row.get("timestamp")),
        key=text(table(row.get("forkedFrom")).get("messageUuid") or row.get("uuid")),
        branch="" if branch == "HEAD" else branch,
        folder=usable_path(row.get("cwd")),
    )


def _blocks(row: Row) -> list[dict[str, Any]]:
    return tables(table(row.get("message")).get("content"))


def _begins_a_turn(message: Row) -> bool:
    """`rows.is_prompt_row` would miss an older client's prompt that comes with an image."""
    is_added = message.get("isMeta") or message.get("isCompactSummary")
    return not (is_added or words.content_of(message).startswith(_INTERRUPTED))


def _is_by_a_program(fields: dict[str, Any]) -> bool:
    """`fields` are of a user's row or of a queued command. Older clients give no origin."""
    origin = table(fields.get("origin")).get("kind", "human")
    return bool(fields.get("isMeta")) or origin != "human" or fields.get("promptSource") == "system"


def _rejection(block: dict[str, Any], name: str, given: dict[str, Any]) -> list[JournalItem]:
    """A tool can print the same words, but that is no error."""
    result = flatten(block.get("content")) if block.get("is_error") else ""
    return words.in_call(name, given, result) if result.startswith(_REJECTIONS) else []


def _answers(result: dict[str, Any]) -> list[JournalItem]:
    found = []
    for question, answer in table(result.get("answers")).items():
        note = table(table(result.get("annotations")).get(question)).get("notes")
        parts = dict.fromkeys(filter(None, (text(answer), text(note))))
        found += words.typed("answer", "\n".join(parts), question)
    return found


class _Queue:
    """What was typed in mid-turn. In 2.1.50 the queue's own rows are the only trace of it."""

    def __init__(self) -> None:
        self._waiting: list[Row] = []
        self._taken: list[Row] = []

    def operate(self, row: Row) -> None:
        operation = row.get("operation")
        content = words.queued_in(row)
        if content and not _NOT_FOR_THE_MODEL.match(content):
            self._waiting.append(row)
        elif operation == "remove" and "content" not in row:
            # It does not say which. A step takes all that are waiting.
            self._taken += self._waiting
            self._waiting = []
        elif operation in ("dequeue", "popAll", "remove"):
            self.clear()  # They get a row of their own, unless they are blocked or taken back.

    def clear(self) -> None:
        self._waiting = []
        self._taken = []

    def delivered(self) -> list[Row]:
        """To be called when the model answers."""
        taken, self._taken = self._taken, []
        return taken


class _Conversation:
    def __init__(self) -> None:
        self._heard: list[tuple[str, Heard]] = []  # Each with its turn.
        self._turns = Turns()
        self._reply: tuple[str, Heard] | None = None
        self._calls: dict[str, dict[str, Any]] = {}  # Those that have no result yet.
        self._scheduled: set[str] = set()
        self._queue = _Queue()
        self._copies = 0  # So many of `_heard` are known to be copies.

    def take(self, row: Row) -> None:
        if row.get("isSidechain") or self._turns.has_seen(row):  # A row can be written again.
            return
        kind = row.get("type")
        has_results = kind == "user" and any(b.get("type") == "tool_result" for b in _blocks(row))
        is_message = kind == "user" and not has_results
        is_prompt = is_message and _begins_a_turn(row)
        if is_prompt and self._heard:  # The first answer can be written before the first prompt.
            self._end_turn()
        self._turns.take(row, is_prompt=is_prompt)
        if kind == "queue-operation":
            self._queue.operate(row)
        elif kind == "attachment":
            self._take_attachment(row)
        elif kind == "assistant":
            self._take_assistants(row)
        elif has_results:
            self._take_results(row)
        elif is_prompt:
            self._queue.clear()
            self._add(self._said_in(row), row)
        elif is_message and words.content_of(row).startswith(_INTERRUPTED):
            self._reply = None
            self._add([JournalItem("interrupted", "")], row)
        if parent := forks.copied_from(row):
            # A fork begins with its copies, of which only some may be marked.
            for _, heard in self._heard[self._copies :]:
                heard.copied_from = parent
            self._copies = len(self._heard)
            if self._reply:
                self._reply[1].copied_from = parent

    def finish(self) -> list[Heard]:
        self._end_turn()
        rewound = self._turns.rewound()
        return [heard for turn, heard in self._heard if turn not in rewound]

    def _add(self, items: list[JournalItem], row: Row) -> None:
        self._heard += [(self._turns.current, _heard(item, row)) for item in items]

    def _add_queued(self, row: Row) -> None:
        content = words.queued_in(row)
        if content and content not in self._scheduled:
            self._add([JournalItem("queued", content), JournalItem("delivered", "")], row)

    def _end_turn(self) -> None:
        if self._reply:
            self._heard.append(self._reply)
        self._reply = None

    def _take_attachment(self, row: Row) -> None:
        attachment = table(row.get("attachment"))
        if attachment.get("type") != "queued_command":
            return
        self._queue.clear()
        if attachment.get("commandMode", "prompt") == "prompt" and not _is_by_a_program(attachment):
            self._add_queued(row)

    def _take_assistants(self, row: Row) -> None:
        if table(row.get("message")).get("model") == "<synthetic>":
            return
        for queued in self._queue.delivered():
            self._add_queued(queued)
        for block in _blocks(row):
            if block.get("type") == "tool_use":
                self._reply = None
                self._calls[text(block.get("id"))] = block
                if block.get("name") in _SCHEDULERS:
                    self._scheduled.add(text(table(block.get("input")).get("prompt")).strip())
            elif answer := text(block.get("text")).strip():
                self._reply = (self._turns.of(row), _heard(JournalItem("reply", answer), row))

    def _take_results(self, row: Row) -> None:
        name = ""
        for block in _blocks(row):
            if block.get("type") == "tool_result":
                call = self._calls.pop(text(block.get("tool_use_id")), {})
                name = text(call.get("name"))
                self._add(_rejection(block, name, table(call.get("input"))), row)
        result = table(row.get("toolUseResult"))
        if name in ("AskUserQuestion", "") and "questions" in result:
            self._add(_answers(result), row)
        # Clients before 2.1.358 may not say who approved, but add text to such a call only then.
        can_tell = "permissionDecision" in row
        may_be_approved = name in _MAY_NEED_APPROVAL or name.startswith("mcp__")
        if words.is_approved_by_user(row) or (may_be_approved and not can_tell):
            self._add(words.with_approval(row), row)

    def _said_in(self, row: Row) -> list[JournalItem]:
        content = words.content_of(row)
        if row.get("planContent"):
            said = words.in_rows([row])
            return said if "planFeedback" in row else said + _plan_feedback(content)
        if content.startswith(_PLAN) and "promptSource" not in row:
            return [JournalItem("plan", content), *_plan_feedback(content)]
        if _is_by_a_program(row) or _MISTYPED_COMMAND.fullmatch(content):
            return []
        prompt = words.prompt_in(row)
        if content.startswith("<command-name>"):  # The client runs such a command itself.
            name, _, arguments = prompt.partition(" ")
            return words.typed(_TAKE_WORDS[name], arguments) if name in _TAKE_WORDS else []
        is_scheduled = prompt in self._scheduled and row.get("promptSource") != "typed"
        return [JournalItem("prompt", prompt)] if prompt and not is_scheduled else []


def _plan_feedback(content: str) -> list[JournalItem]:
    return words.typed("approval", content.partition(_PLAN_FEEDBACK)[2], "the plan")


def in_transcript(path: str) -> list[Heard]:
    conversation = _Conversation()
    for row in saved.rows(path, *_CUES):
        conversation.take(row)
    return conversation.finish()


def to_subagent(path: str) -> list[Heard]:
    """What the user typed on rejecting a subagent's call. Its prompts are the agent's words."""
    return [
        _heard(item, row)
        for row in saved.rows(path, *(opening.encode() for opening in _REJECTIONS))
        if row.get("type") == "user"
        for block in _blocks(row)
        for item in _rejection(block, "a subagent's call", {})
    ]
