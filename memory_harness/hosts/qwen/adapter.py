"""Qwen Code's payloads, replies and transcript."""

from __future__ import annotations

import os

from memory_harness.events import Call, Heard, Host, Usage, Window
from memory_harness.hosts import common
from memory_harness.system import platform
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Bookmark, Cache, CallKind, Event, Reply

# No SubagentStart: its context does not reach the subagent.
EVENTS = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "step": "PostToolBatch",
    "pre-compact": "PreCompact",
    "stop": "Stop",
    "interrupt": "StopFailure",
    "session-end": "SessionEnd",
}
EDIT_TOOLS = ("write_file", "edit", "notebook_edit")
_KINDS: dict[str, CallKind] = {
    **dict.fromkeys(EDIT_TOOLS, "edit"),
    **dict.fromkeys(("run_shell_command", "monitor"), "shell"),
    "read_file": "read",
}
# As of 0.24.4: at the prompt, by a rule, and where there is nobody to ask.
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
    kind = _KINDS.get(name, "external" if name.startswith("mcp__") else "other")
    call = Call(kind, text(raw.get("tool_call_id"))[:100])
    response = table(raw.get("tool_response"))
    if path := common.usable_path(given.get("file_path") or given.get("notebook_path")):
        call.paths = [os.path.join(cwd, path)]
    call.added = text(given.get("content") or given.get("new_string") or given.get("new_source"))
    call.removed = text(given.get("old_string"))
    call.request = common.request_of(name, given)
    parts = (table(part.get("functionResponse")) for part in tables(response.get("response_parts")))
    call.result = common.flatten([part.get("response") for part in parts])
    call.failed = raw.get("status") in ("error", "cancelled")
    call.in_background = name == "monitor" or bool(given.get("is_background"))
    call.ran = response.get("execution_status") != "not_started" and not call.in_background
    if kind == "shell":
        call.command = text(given.get("command"))
        _read_report(call)
    return call


def _read_report(call: Call) -> None:
    """A command's output comes inside a form, whose own "Error:" line would read as a failure."""
    report, found, ending = call.result.rpartition("\nExit Code: ")
    if found:
        code = ending.partition("\n")[0]
        call.exit_code = int(code) if code.isdecimal() and len(code) < 10 else None
        call.result = report.partition("\nOutput: ")[2].removesuffix("\nError: (none)")


def _was_declined(call: Call) -> bool:
    never_began = call.failed and not call.ran and call.exit_code is None
    return never_began and any(refusal in call.result for refusal in _REFUSALS)


def _heard_in_call(raw: dict[str, Any]) -> list[Heard]:
    shown = table(table(raw.get("tool_response")).get("result_display"))
    name = raw.get("tool_name")
    given = table(raw.get("tool_input"))
    if name == "todo_write" and raw.get("status") == "success":
        return common.todo_list(given.get("todos"), "content")
    if name == "ask_user_question":
        answers = tables(shown.get("answers"))
        return [Heard("answer", text(a.get("answer")), text(a.get("question"))) for a in answers]
    if name == "exit_plan_mode" and text(shown.get("message")).startswith("User approved"):
        return [Heard("plan", text(shown.get("plan")))]
    return []


def _typed(payload: dict[str, Any], event: Event) -> str | None:
    """What the user sent. None for the prompts that follow each step and each refused stop."""
    submitted = text(payload.get("submitted_prompt"))
    if submitted and "[Pasted Content " not in submitted:
        return submitted
    # That field is also absent in Vim mode, and from a prompt recalled from the history.
    if not submitted and (not event.prompt or _has_begun(payload, event.transcript)):
        return None
    return common.without_blocks(common.without_quoted_files(event.prompt), ("system-reminder",))


def _has_begun(payload: dict[str, Any], transcript: str) -> bool:
    """Whether the model has already been asked in this turn. A subagent's ids have fewer marks."""
    for row in common.Transcript(transcript, 0).rows(b"########"):
        turn = text(table(table(row.get("systemPayload")).get("uiEvent")).get("prompt_id"))
        if "########" in turn:
            return turn == payload.get("prompt_id")
    return False


def _typed_in_mid_turn(bookmark: Bookmark) -> list[Heard]:
    """No hook is given these."""
    subtype = "mid_turn_user_message"
    rows = common.Transcript(bookmark.transcript, bookmark.position).rows(subtype.encode())
    said = [table(row.get("systemPayload")) for row in rows if row.get("subtype") == subtype]
    return [Heard("prompt", text(each.get("displayText"))) for each in reversed(said)]


class Qwen(Host):
    name = "qwen"
    limit = 20_000  # The client sets none. This is room for a bundle and the journal.
    session_variable = "QWEN_CODE_SESSION_ID"
    shell_variable = ""
    bundle_at_start = announces_compaction = reports_every_call = asks_user = True
    blocks_compaction = keeps_plan = False

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        event = common.event_from(self, kind, payload)
        if event is None:
            return None
        if kind == "prompt":
            typed = None if event.subagent else _typed(payload, event)
            if typed is None:
                return None
            event.heard = [Heard("prompt", typed)]
        event.unsaved = payload.get("transcript_path") == ""  # `chatRecording` is off.
        event.launch_folder = os.environ.get("QWEN_PROJECT_DIR", "")
        # The bundle goes into the system prompt, which is not saved with the conversation.
        event.bundle_lost = (kind, event.source) == ("session-start", "resume")
        raw_calls = [payload] if kind == "pre-tool" else tables(payload.get("tool_calls"))
        event.calls = [_call(raw, event.cwd) for raw in raw_calls]
        if kind == "step":
            event.heard = [heard for raw in raw_calls for heard in _heard_in_call(raw)]
            event.declined = [c.command for c in event.calls if c.command and _was_declined(c)]
        elif kind == "pre-compact":
            event.heard = [Heard("compact", text(payload.get("custom_instructions")))]
        elif kind == "stop":
            event.message = text(payload.get("last_assistant_message"))
            tasks = tables(payload.get("background_tasks"))
            event.background_agent = any(task.get("status") == "running" for task in tasks)
        return event

    def reply(self, event: Event, reply: Reply) -> str:
        name = EVENTS[event.kind]
        fields: dict[str, Any] = {}
        if event.kind == "stop":
            fields = {"decision": "block", "reason": reply.refusal} if reply.refusal else {}
        elif event.kind == "pre-tool" and (reply.refusal or reply.question):
            decision = "deny" if reply.refusal else "ask"
            fields = common.permission_reply(name, decision, reply.refusal or reply.question)
        elif reply.context:
            fields = common.context_reply(name, common.to_be_escaped("\n\n".join(reply.context)))
        return common.encode(fields, reply.notices if self.shows_notices(event) else [])

    def shows_notices(self, event: Event) -> bool:
        return event.kind == "stop"

    def size(self, content: str) -> int:
        return len(content)

    def usage(self, transcript: str, position: int) -> Usage:
        usage = Usage()
        file = common.Transcript(transcript, position)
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
        event.usage = self.usage(bookmark.transcript, bookmark.position)
        event.heard[:0] = _typed_in_mid_turn(bookmark)
        if event.kind == "step" and not common.follows_prompt_with(bookmark, *_OWN_TURNS):
            return
        from memory_harness.hosts.qwen import history

        event.heard[:0] = history.blocked(event, bookmark) + history.rewound(bookmark)

    def caps_turns(self, event: Event) -> bool:
        if any(word.partition("=")[0] in _CAPS for word in platform.arguments_of(event.pid)):
            return True
        root = event.launch_folder or event.cwd
        return any(count(setting(root, "model", key)[0]) for key in _CAP_SETTINGS)

    def has_journal_hook(self, root: str) -> bool:
        return False

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        size = model_window if model_window >= 1_000 else _ASSUMED_WINDOW
        source = "the transcript" if size == model_window else "assumed"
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

    def offer_command(self, folder: str) -> bool:
        return False

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.qwen import deny_rules

        return deny_rules.commit_denial(root, pid)

    def parent_of(self, event: Event) -> str:
        """A fork's transcript begins with its parent's rows, each marked as a copy."""
        return text(table(common.first_row(event.transcript).get("forkedFrom")).get("sessionId"))

    def saves_session(self, event: Event) -> bool:
        return not event.unsaved


HOST: Host = Qwen()
