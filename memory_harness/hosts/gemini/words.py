"""Where Gemini CLI's payloads show what the user said."""

from __future__ import annotations

from typing import Any

from memory_harness.errors import Fault
from memory_harness.events import Event, JournalItem
from memory_harness.hosts import common
from memory_harness.hosts.words import (
    as_object,
    todo_list,
    without_blocks,
    without_quoted_files,
)
from memory_harness.system import files
from memory_harness.text.fastjson import table, tables, text


def add_prompt(event: Event) -> None:
    """For a prompt or a stop, both of which are given the prompt."""
    event.prompt = without_blocks(event.prompt, ("hook_context",))
    typed = without_quoted_files(event.prompt)
    if event.kind == "stop":
        # Any hook's reason for refusing a stop comes back as a prompt. Only this field tells.
        event.opened_by = typed
    elif typed != "System: Please continue.":
        event.for_journal = [JournalItem("prompt", typed)]


def in_call(payload: dict[str, Any], result: str) -> list[JournalItem]:
    name = payload.get("tool_name")
    given = table(payload.get("tool_input"))
    result = result.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()
    if name == "write_todos":
        return todo_list(given.get("todos"), "description")
    if name == "ask_user":
        answers = table(as_object(result).get("answers"))
        asked = enumerate(text(entry.get("question")) for entry in tables(given.get("questions")))
        return [
            JournalItem("answer", text(answers.get(str(at))), question) for at, question in asked
        ]
    if name == "exit_plan_mode" and result.startswith("Plan rejected. User feedback: "):
        feedback = result.partition("feedback: ")[2].rpartition("\n\nThe plan is stored at")[0]
        return [JournalItem("rejection", feedback, "the plan")]
    if name == "exit_plan_mode" and result.startswith("Plan approved"):
        path = common.usable_path(result.partition(" is stored at: ")[2].partition("\n")[0])
        try:
            return [JournalItem("plan", (files.read(path) or b"").decode("utf-8", "replace"), path)]
        except (OSError, Fault):
            return []
    return []
