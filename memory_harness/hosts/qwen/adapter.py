"""Qwen Code's payloads, replies and transcript."""

from __future__ import annotations

import os

from memory_harness.events import Host, JournalItem, Usage, Window
from memory_harness.hosts import common, transcripts
from memory_harness.hosts.transcripts import Transcript
from memory_harness.system import platform
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Bookmark, Cache, Call, Event, Reply

# No SubagentStart: its context does not reach the subagent.
EVENTS = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "pre-call": "PreToolUse",
    "step": "PostToolBatch",
    "pre-compact": "PreCompact",
    "stop": "Stop",
    "interrupt": "StopFailure",
    "session-end": "SessionEnd",
}
EDIT_TOOLS = ("write_file", "edit", "notebook_edit")
_TOOLS = common.Tools(
    {
        **dict.fromkeys(EDIT_TOOLS, "edit"),
        **dict.fromkeys(("run_shell_command", "monitor"), "shell"),
        "read_file": "read",
    },
    path=("file_path", "notebook_path"),
    added=("content", "new_string", "new_source"),
    removed=("old_string",),
    folder=("directory",),
)
_TOOLS_WITH_WORDS = ("todo_write", "ask_user_question", "exit_plan_mode")
# How 0.24.4 words a refusal at the prompt, by a rule, and where there is nobody to ask.
_REFUSALS = (
    "User did not allow tool call",
    "denied by permission rules",
    "permission was declined",
)
_OWN_TURNS = (b'"notification"', b'"cron"', b'"goal_runtime"')  # No prompt hook runs for these.
_CAPS = ("--max-session-turns", "--max-tool-calls")
_CAP_SETTINGS = ("maxSessionTurns", "maxToolCalls")  # -1 is no cap.
_ASSUMED_WINDOW = 200_000
_DEFAULT_SHARE = 0.85
_KEPT_FOR_SUMMARY = 33_000


def user_folder() -> str:
    return platform.expand(os.environ.get("QWEN_HOME") or "~/.qwen")


def setting(root: str, *place: str) -> tuple[Any, str]:
    """The value in force, or None, and the file that sets it."""
    for path in (f"{root}/.qwen/settings.json", f"{user_folder()}/settings.json"):
        value: Any = common.read_settings(path, comments=True)
        for key in place:
            value = table(value).get(key)
        if value is not None:
            return value, path
    return None, ""


def _call(raw: dict[str, Any], cwd: str) -> Call:
    name = text(raw.get("tool_name"))
    given = table(raw.get("tool_input"))
    response = table(raw.get("tool_response"))
    call = _TOOLS.call(name, given, cwd, is_external=name.startswith("mcp__"))
    call.id = text(raw.get("tool_call_id"))[:100]
    parts = (table(part.get("functionResponse")) for part in tables(response.get("response_parts")))
    call.result = common.flatten([part.get("response") for part in parts])
    call.failed = raw.get("status") in ("error", "cancelled")
    call.in_background = name == "monitor" or bool(given.get("is_background"))
    call.ran = response.get("execution_status") != "not_started" and not call.in_background
    if call.kind == "shell":
        _read_report(call)
    return call


def _read_report(call: Call) -> None:
    """A command's output comes inside a form, whose own "Error:" line would read as a failure."""
    report, found, ending = call.result.rpartition("\nExit Code: ")
    if found:
        code = ending.partition("\n")[0]
        call.exit_code = int(code) if code.isdecimal() and len(code) < 10 else None
        call.result = report.partition("\nOutput: ")[2].removesuffix("\nError: (none)")
    elif call.result.startswith("Command was cancelled"):
        call.failed = True
    elif call.result.startswith("Foreground command ") and not call.failed:  # After Ctrl+B.
        call.in_background = True
        call.ran = False


def _was_declined(call: Call) -> bool:
    never_began = call.failed and not call.ran and call.exit_code is None
    if not (call.command and never_began):
        return False
    from memory_harness.messages import TAG

    # Our own denial quotes a rule, which may have any words.
    return not call.result.startswith(TAG) and any(words in call.result for words in _REFUSALS)


def _typed_in_mid_turn(bookmark: Bookmark) -> list[JournalItem]:
    """No hook is given these."""
    subtype = "mid_turn_user_message"
    rows = Transcript(bookmark.transcript, bookmark.position).rows(subtype.encode())
    said = [table(row.get("systemPayload")) for row in rows if row.get("subtype") == subtype]
    return [JournalItem("prompt", text(each.get("displayText"))) for each in reversed(said)]


class Qwen(Host):
    name = "qwen"
    session_variable = "QWEN_CODE_SESSION_ID"
    reports_every_call = asks_user = True

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        event = common.event_from(self, kind, payload)
        if event is None:
            return None
        if kind == "prompt":
            # An empty prompt follows each step.
            if event.subagent or not (event.prompt or text(payload.get("submitted_prompt"))):
                return None
            from memory_harness.hosts.qwen import words

            typed = words.in_prompt(payload, event)
            if typed is None:
                return None
            event.for_journal = [JournalItem("prompt", typed)]
        event.unsaved = payload.get("transcript_path") == ""  # `chatRecording` is off.
        event.launch_folder = os.environ.get("QWEN_PROJECT_DIR", "")
        event.client_version = os.environ.get("QWEN_CODE_STARTUP_VERSION", "")
        # The bundle goes into the system prompt, which is not saved with the conversation.
        event.bundle_lost = (kind, event.source) == ("session-start", "resume")
        raw_calls = [payload] if kind in common.BEFORE_A_CALL else tables(payload.get("tool_calls"))
        event.calls = [_call(raw, event.cwd) for raw in raw_calls]
        if kind == "step":
            event.declined = [call.command for call in event.calls if _was_declined(call)]
            for raw in raw_calls:
                if raw.get("tool_name") in _TOOLS_WITH_WORDS:
                    from memory_harness.hosts.qwen import words

                    event.for_journal += words.in_call(raw)
        elif kind == "pre-compact":
            event.for_journal = [JournalItem("compact", text(payload.get("custom_instructions")))]
        elif kind == "stop":
            event.message = text(payload.get("last_assistant_message"))
            tasks = tables(payload.get("background_tasks"))
            event.background_agent = any(task.get("status") == "running" for task in tasks)
            if event.unsaved:
                event.usage.tokens = count(payload.get("input_tokens"))
                event.model_window = count(payload.get("context_limit"))
        return event

    def reply(self, event: Event, reply: Reply) -> str:
        from memory_harness.hosts import replies

        name = EVENTS[event.kind]
        fields: dict[str, Any] = {}
        if event.kind == "stop":
            fields = replies.block(reply)
        elif event.kind in common.BEFORE_A_CALL and (reply.refusal or reply.question):
            fields = replies.permission_reply(name, *replies.permission(reply))
        elif reply.context:
            fields = replies.context_reply(name, replies.to_be_escaped(replies.context_of(reply)))
        return replies.encode(fields, reply.notices if self.shows_notices(event) else [])

    def shows_notices(self, event: Event) -> bool:
        return event.kind == "stop"

    def usage(self, transcript: str, position: int) -> Usage:
        usage = Usage()
        file = Transcript(transcript, position)
        for row in file.rows(b'"usageMetadata"', b'"chat_compression"'):
            if row.get("subtype") == "chat_compression":
                usage.compacted = True
                break
            if row.get("type") == "assistant" and not row.get("isSidechain"):
                usage.tokens = count(table(row.get("usageMetadata")).get("totalTokenCount"))
                parts = tables(table(row.get("message")).get("parts"))
                calls = (text(table(part.get("functionCall")).get("id")) for part in parts)
                usage.calls = [call[:100] for call in calls if call]
                usage.model = text(row.get("model"))[:100]
                usage.model_window = count(row.get("contextWindowSize"))
                break
        usage.position = file.position
        return usage

    def measure(self, event: Event, bookmark: Bookmark) -> None:
        if event.unsaved:
            from memory_harness.hosts.qwen import usage_log

            usage_log.measure(event, bookmark)
            return
        event.usage = self.usage(bookmark.transcript, bookmark.position)
        event.for_journal[:0] = _typed_in_mid_turn(bookmark)
        if event.kind != "step" or transcripts.follows_prompt_with(bookmark, *_OWN_TURNS):
            from memory_harness.hosts.qwen import history

            event.for_journal[:0] = history.blocked(event, bookmark) + history.rewound(bookmark)

    def caps_turns(self, event: Event) -> bool:
        from memory_harness.hosts import flags

        if flags.is_given(flags.arguments_of(event.pid), *_CAPS):
            return True
        root = event.launch_folder or event.cwd
        return any(count(setting(root, "model", key)[0]) for key in _CAP_SETTINGS)

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        size = model_window if model_window >= 1_000 else _ASSUMED_WINDOW
        source = "the client" if size == model_window else "assumed"
        share, path = setting(root, "context", "autoCompactThreshold")
        if not (isinstance(share, int | float) and 0.01 <= share <= 1):
            share = _DEFAULT_SHARE
        trigger = int(size * share)
        if share < _DEFAULT_SHARE:  # The request has to come as much earlier as compaction does.
            window = int(trigger / _DEFAULT_SHARE)
            source = f"context.autoCompactThreshold in {path}"
        else:
            window = size
        if size > _KEPT_FOR_SUMMARY:
            trigger = min(trigger, size - _KEPT_FOR_SUMMARY)
        return Window(window, trigger, source)

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.qwen import deny_rules

        return deny_rules.commit_denial(root, pid, user_folder())

    def parent_of(self, event: Event) -> str:
        from memory_harness.hosts.qwen import history

        return history.parent_of(event.transcript)


HOST: Host = Qwen()
