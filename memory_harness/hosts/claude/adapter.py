"""Claude Code's payloads.

This module and `rows` are all that a quiet step needs. The host's other modules are imported by
the methods that use them.
"""

from __future__ import annotations

import os

from memory_harness.events import Host
from memory_harness.hosts import common
from memory_harness.hosts.claude import rows
from memory_harness.system import platform
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import (
        Bookmark,
        Cache,
        Call,
        Event,
        JournalItem,
        Reply,
        Usage,
        Window,
    )

EVENTS = {
    "session-start": "SessionStart",
    "journal": "SessionStart",
    "subagent-start": "SubagentStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "pre-call": "PreToolUse",
    "step": "PostToolBatch",
    "pre-compact": "PreCompact",
    "stop": "Stop",
    "interrupt": "Interrupt",
    "session-end": "SessionEnd",
}
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_TOOLS = common.Tools(
    {
        **dict.fromkeys(EDIT_TOOLS, "edit"),
        **dict.fromkeys(("Bash", "PowerShell"), "shell"),
        **dict.fromkeys(("BashOutput", "TaskOutput", "TaskGet", "TaskList", "Monitor"), "wait"),
        "Read": "read",
    },
    path=("file_path", "notebook_path"),
    added=("content", "new_string", "new_source"),
    removed=("old_string",),
    expands_home=True,
)
_TOOLS_WITH_WORDS = ("AskUserQuestion", "ExitPlanMode", "TodoWrite", "TaskCreate", "TaskUpdate")
# A batch has no error flag, only the text that the model is shown.
_NEVER_RAN = (
    "<tool_use_error>",
    "PreToolUse:",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "The user doesn't want",
    "Permission to use",
    "Permission for this",
    "[Request interrupted",
    "Claude requested permissions",
)
_FAILURES = ("Exit code ", "File does not exist")
_MOVED = "moved to the background (ID: "  # After a timeout, this follows the output so far.
_SHOW_NO_NOTICE = ("pre-compact", "interrupt", "session-end", "statusline", "journal")
# For a new plugin: the hooks of a start, or those of the user's next words after /reload-plugins.
_MAY_COME_FIRST = ("session-start", "journal", "prompt", "pre-compact")


def _never_ran(result: str) -> bool:
    if result.endswith("?"):
        from memory_harness.messages import TAG

        if result.startswith(TAG):  # With no user to ask, our question is the whole result.
            return True
    return result.startswith(_NEVER_RAN)


def _call(raw: dict[str, Any], cwd: str) -> Call:
    name = text(raw.get("tool_name"))
    given = table(raw.get("tool_input"))
    call = _TOOLS.call(name, given, cwd, is_external=name.startswith("mcp__"))
    call.id = text(raw.get("tool_use_id"))[:100]
    if edits := tables(given.get("edits")):
        call.added = call.removed = ""
        for edit in edits:
            call.added += common.first_text(edit, _TOOLS.added)
            call.removed += common.first_text(edit, _TOOLS.removed)
    call.result = common.flatten(raw.get("tool_response"))
    never_ran = _never_ran(call.result)
    call.failed = never_ran or call.result.startswith(_FAILURES)
    was_moved = call.result.startswith("Command ") and "background" in call.result[:200]
    was_moved |= call.kind == "shell" and _MOVED in call.result[-2_000:]
    call.in_background = was_moved or bool(given.get("run_in_background"))
    call.ran = not (never_ran or call.in_background)
    if call.kind == "shell":
        code = call.result[:20].removeprefix("Exit code ").partition("\n")[0]
        if not call.failed:
            call.exit_code = 0
        elif code.isdecimal():
            call.exit_code = int(code)
    return call


def _add_call(event: Event, raw: dict[str, Any]) -> None:
    call = _call(raw, event.cwd)
    event.calls.append(call)
    name = text(raw.get("tool_name"))
    if name == "Monitor" and event.kind == "pre-call":  # It runs a command in the background.
        call.command = text(table(raw.get("tool_input")).get("command"))
    if name in _TOOLS_WITH_WORDS or call.result.startswith(_NEVER_RAN):
        from memory_harness.hosts.claude import declines, words

        if call.command and declines.is_refusal(call.result):
            event.declined.append(call.command)
        if event.kind == "step":
            event.for_journal += words.in_call(name, table(raw.get("tool_input")), call.result)


def _is_from_guest(payload: dict[str, Any]) -> bool:
    """Claude Code may come to send any key, so one that it lacks today is not proof by itself."""
    if "cursor_version" in payload:
        return True
    if "conversation_id" not in payload and "timestamp" not in payload:
        return False
    session = text(payload.get("session_id"))
    return not (
        text(payload.get("transcript_path")).endswith(f"/{session}.jsonl")
        or os.environ.get(ClaudeCode.session_variable) == session
        or "prompt_id" in payload
    )


def _route(kind: str) -> str:
    """What has fired this hook, or nothing if it can have no twin."""
    # It is taken out, as a check that the hook runs may start a client with hooks of its own.
    if os.environ.pop("MEMORY_HARNESS_BY_PLUGIN", ""):
        return "plugin"
    if kind == "statusline" or "CLAUDE_PROJECT_DIR" not in os.environ:  # As when `doctor` fires it.
        return ""
    # plugin/hook makes this link, which may be too late for the twin of its first event.
    has_plugin = os.path.isdir(platform.data("plugin/installed"))
    return "settings" if has_plugin or kind in _MAY_COME_FIRST else ""


class ClaudeCode(Host):
    name = "claude"
    limit = 10_000  # With one unit more, the model silently gets only the first 2,000.
    output_limit = 30_000
    session_variable = "CLAUDE_CODE_SESSION_ID"
    blocks_compaction = reports_every_call = asks_user = keeps_plan = True
    has_journal_hook = True

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        if _is_from_guest(payload):
            from memory_harness.hosts.claude import guests

            if event := guests.parse(self, kind, payload):
                event.route = _route(kind)
            return event
        event = common.event_from(self, kind, payload)
        if event is None:
            return None
        event.launch_folder = os.environ.get("CLAUDE_PROJECT_DIR", "")
        pid = os.environ.get("CLAUDE_PID", "")
        event.pid = int(pid) if pid.isdecimal() else 0
        event.route = _route(kind)
        event.turn_id = text(payload.get("prompt_id"))[:100]
        event.model_window = count(table(payload.get("context_window")).get("context_window_size"))
        if kind in common.BEFORE_A_CALL:
            _add_call(event, payload)
        elif kind == "step":
            for raw in tables(payload.get("tool_calls")):
                _add_call(event, raw)
        else:
            from memory_harness.hosts.claude import turns

            turns.add_fields(event, payload)
        return event

    def reply(self, event: Event, reply: Reply) -> str:
        if event.kind == "statusline":
            return "\n\n".join(reply.context)
        from memory_harness.hosts.claude import reply_forms

        return reply_forms.encode(EVENTS[event.kind], event, reply)

    def shows_notices(self, event: Event) -> bool:
        return event.kind not in _SHOW_NO_NOTICE

    def size(self, content: str) -> int:
        return len(content.encode("utf-16-le", "replace")) // 2

    def usage(self, transcript: str, position: int) -> Usage:
        return rows.usage(transcript, position)

    def measure(self, event: Event, bookmark: Bookmark) -> None:
        if event.kind == "pre-compact" and event.source != "manual":
            from memory_harness.hosts.claude import timing

            timing.wait_for_last_step(bookmark)
        event.usage = self.usage(bookmark.transcript, bookmark.position)
        # The client writes while we read. What it adds from here on is the next event's.
        bookmark.until = event.usage.position
        has_start, has_decision = rows.news(bookmark)
        if has_decision:
            from memory_harness.hosts.claude import decisions

            decisions.add_to(event, bookmark)
        if has_start:
            from memory_harness.hosts.claude import rewinds

            rewound = rewinds.since(bookmark)
            event.for_journal[:0] = rewound
            event.updates_lost = bool(rewound)

    def caps_turns(self, event: Event) -> bool:
        from memory_harness.hosts.claude import launch

        return launch.caps_turns(event.pid)

    def saves_session(self, event: Event) -> bool:
        from memory_harness.hosts.claude import launch

        return launch.saves_session(event.pid)

    def offer_command(self, folder: str) -> bool:
        from memory_harness.hosts.claude import launch

        return launch.add_to_path(folder)

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        from memory_harness.hosts.claude.window import window

        return window(model, model_window, root)

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.claude import deny_rules

        return deny_rules.commit_denial(root, pid)

    def parent_of(self, event: Event) -> str:
        from memory_harness.hosts.claude import forks

        return forks.parent_of(event)

    def copied_contexts(self, event: Event, parent_transcript: str) -> list[str]:
        from memory_harness.hosts.claude import forks

        return forks.copied_contexts(event, parent_transcript)

    def left_behind(self, event: Event, parent_transcript: str) -> list[JournalItem] | None:
        from memory_harness.hosts.claude import rewinds

        return rewinds.left_behind(event.transcript, parent_transcript)

    def shows_rewinds_late(self, transcript: str) -> bool:
        from memory_harness.hosts.claude import rewinds

        return rewinds.can_show(transcript)

    def never_sent(self, transcript: str, requests: list[JournalItem]) -> list[JournalItem]:
        from memory_harness.hosts.claude import blocks

        return blocks.never_sent(transcript, requests)

    def hid_failure(self, event: Event, call: Call) -> bool:
        from memory_harness.hosts.claude import outcomes

        return outcomes.hid_failure(event, call)

    def asked_at(self, transcript: str, call_id: str, since: float) -> float:
        from memory_harness.hosts.claude import timing

        return timing.asked_at(transcript, call_id, since)


HOST: Host = ClaudeCode()
