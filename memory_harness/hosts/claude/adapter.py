"""Claude Code's payloads, replies and transcript."""

from __future__ import annotations

import os
import time

from memory_harness.calls import shell
from memory_harness.events import Call, Host, Usage
from memory_harness.hosts import common
from memory_harness.hosts.claude import declines, rewinds, words
from memory_harness.system import platform
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Bookmark, Cache, CallKind, Event, Heard, Reply, Window

EVENTS = {
    "session-start": "SessionStart",
    "journal": "SessionStart",
    "subagent-start": "SubagentStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "step": "PostToolBatch",
    "pre-compact": "PreCompact",
    "stop": "Stop",
    "interrupt": "Interrupt",
    "session-end": "SessionEnd",
}
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_KINDS: dict[str, CallKind] = {
    **dict.fromkeys(EDIT_TOOLS, "edit"),
    **dict.fromkeys(("Bash", "PowerShell"), "shell"),
    **dict.fromkeys(("BashOutput", "TaskOutput", "TaskGet", "TaskList", "Monitor"), "wait"),
    "Read": "read",
}
# A batch has no error flag, only the text that the model is shown.
_NEVER_RAN = (
    "<tool_use_error>",
    "PreToolUse:",
    "This command requires approval",
    "The user doesn't want",
    "Permission to use",
    "Permission for this",
    "[Request interrupted",
    "Claude requested permissions",
)
_FAILURES = (*_NEVER_RAN, "Exit code ", "File does not exist")
_LAG_SECONDS = 0.3
_TRUE = ("1", "true", "yes", "on")
_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def _call(raw: dict[str, Any], cwd: str) -> Call:
    name = text(raw.get("tool_name"))
    given = table(raw.get("tool_input"))
    kind = _KINDS.get(name, "external" if name.startswith("mcp__") else "other")
    call = Call(kind, text(raw.get("tool_use_id"))[:100])
    if path := common.usable_path(given.get("file_path") or given.get("notebook_path")):
        call.paths = [os.path.join(cwd, platform.expand(path))]
    if kind == "shell":
        call.command = text(given.get("command"))
    for edit in tables(given.get("edits")) or [given]:
        call.added += text(edit.get("content") or edit.get("new_string") or edit.get("new_source"))
        call.removed += text(edit.get("old_string"))
    call.request = common.request_of(name, given)
    call.result = common.flatten(raw.get("tool_response"))
    call.failed = call.result.startswith(_FAILURES)
    moved = call.result.startswith("Command ") and "background" in call.result[:200]
    call.in_background = moved or bool(given.get("run_in_background"))
    call.ran = not (call.result.startswith(_NEVER_RAN) or call.in_background)
    code = call.result[:20].removeprefix("Exit code ").partition("\n")[0] if call.failed else "0"
    call.exit_code = int(code) if kind == "shell" and code.isdecimal() else None
    return call


def _is_from_guest(payload: dict[str, Any]) -> bool:
    """Claude Code may come to send any key, so one that it lacks today is not proof by itself."""
    session = text(payload.get("session_id"))
    own = (
        text(payload.get("transcript_path")).endswith(f"/{session}.jsonl")
        or os.environ.get(ClaudeCode.session_variable) == session
        or "prompt_id" in payload
    )
    foreign = "conversation_id" in payload or "timestamp" in payload
    return "cursor_version" in payload or (foreign and not own)


class ClaudeCode(Host):
    name = "claude"
    limit = 10_000  # One unit more and the model silently gets only the first 2,000.
    session_variable = "CLAUDE_CODE_SESSION_ID"
    shell_variable = ""
    bundle_at_start = announces_compaction = blocks_compaction = True
    reports_every_call = asks_user = keeps_plan = True

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        if _is_from_guest(payload):
            from memory_harness.hosts.claude import guests

            return guests.parse(self, kind, payload)
        event = common.event_from(self, kind, payload)
        if event is None:
            return None
        event.launch_folder = os.environ.get("CLAUDE_PROJECT_DIR", "")
        pid = os.environ.get("CLAUDE_PID", "")
        event.pid = int(pid) if pid.isdecimal() else 0
        event.human = not event.prompt.lstrip().startswith("<task-notification>")
        event.message = text(payload.get("last_assistant_message"))
        event.tokens = count(payload.get("context_tokens"))
        context = table(payload.get("context_window"))
        event.model_window = count(context.get("context_window_size"))
        if kind == "statusline":
            event.model = text(table(payload.get("model")).get("id"))[:100]
            event.tokens = count(context.get("total_input_tokens"))
            event.percent = count(context.get("used_percentage"))
        raw_calls = [payload] if kind == "pre-tool" else tables(payload.get("tool_calls"))
        event.calls = [_call(raw, event.cwd) for raw in raw_calls]
        event.declined = [
            call.command
            for call in event.calls
            if call.command and declines.is_refusal(call.result)
        ]
        event.heard = words.in_payload(kind, payload)
        for raw, call in zip(raw_calls, event.calls, strict=True) if kind == "step" else ():
            name = text(raw.get("tool_name"))
            given = table(raw.get("tool_input"))
            event.heard += words.in_call(name, given, call.result)
        event.turn_id = text(payload.get("prompt_id"))[:100]
        if kind == "stop":
            event.scheduled = [text(c.get("prompt")) for c in tables(payload.get("session_crons"))]
        event.background_agent = any(
            task.get("type") not in ("shell", "monitor")
            and task.get("status") in ("running", "pending")
            for task in tables(payload.get("background_tasks"))
        )
        return event

    def reply(self, event: Event, reply: Reply) -> str:
        context = "\n\n".join(reply.context)
        if event.kind == "statusline":
            return context
        name = EVENTS[event.kind]
        fields: dict[str, Any] = {}
        if event.dialect:
            fields = (
                {event.dialect: context, **common.context_reply(name, context)} if context else {}
            )
        elif event.kind == "pre-compact":
            if not reply.refusal:
                return context  # Pasted into the summariser's prompt as it is, even if JSON.
            fields = {"decision": "block", "reason": reply.refusal}
        elif event.kind == "pre-tool" and (reply.refusal or reply.question):
            decision = "deny" if reply.refusal else "ask"
            fields = common.permission_reply(name, decision, reply.refusal or reply.question)
        elif reply.refusal or context:
            # At Stop this continues the turn, as a block does, but shows the user no error.
            fields = common.context_reply(name, reply.refusal or context)
        return common.encode(fields, reply.notices)

    def shows_notices(self, event: Event) -> bool:
        return event.kind not in (
            "pre-compact",
            "interrupt",
            "session-end",
            "statusline",
            "journal",
        )

    def size(self, content: str) -> int:
        return len(content.encode("utf-16-le", "replace")) // 2

    def usage(self, transcript: str, position: int) -> Usage:
        usage = Usage()
        file = common.Transcript(transcript, position)
        for row in file.rows(b'"usage"', b'"compact_boundary"'):
            message = table(row.get("message"))
            if row.get("isSidechain") or row.get("isApiErrorMessage"):
                continue
            if row.get("subtype") == "compact_boundary":
                usage.compacted = True
                break
            if row.get("type") == "assistant" and message.get("model") != "<synthetic>":
                reported = table(message.get("usage"))
                # With iterations, the top level is their sum; the client goes by the last.
                reported = (tables(reported.get("iterations")) or [reported])[-1]
                sent = sum(count(reported.get(key)) for key in _INPUT_TOKENS)
                usage.tokens = sent and sent + count(reported.get("output_tokens"))
                usage.calls = [text(block.get("id")) for block in tables(message.get("content"))]
                usage.model = text(row.get("requestedModel") or message.get("model"))[:100]
                break
        usage.position = file.position
        return usage

    def measure(self, event: Event, bookmark: Bookmark) -> None:
        """An automatic compaction is judged by the last step's row, which can lag by 75 ms."""
        waits = event.kind == "pre-compact" and event.source != "manual" and bookmark.awaited
        deadline = time.monotonic() + _LAG_SECONDS
        event.usage = self.usage(bookmark.transcript, bookmark.position)
        while waits and set(waits).isdisjoint(event.usage.calls) and time.monotonic() < deadline:
            time.sleep(0.01)
            event.usage = self.usage(bookmark.transcript, bookmark.position)
        rows = words.decisions(bookmark.transcript, bookmark.position)
        own = rows
        if rows and not bookmark.position:
            from memory_harness.hosts.claude import forks

            own = forks.without_history(rows, event)
        event.heard[:0] = rewinds.before(bookmark.transcript, rows) + words.in_rows(own)
        event.declined[:0] = declines.in_rows(rows, bookmark, event.turn_id)

    def caps_turns(self, event: Event) -> bool:
        if os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1":
            return False  # The cap holds in print mode only.
        flags = (word.partition("=")[0] for word in platform.arguments_of(event.pid))
        return "--max-turns" in flags or bool(os.environ.get("CLAUDE_CODE_MAX_TURNS"))

    def has_journal_hook(self, root: str) -> bool:
        from memory_harness.hosts.claude.window import Settings

        groups = (
            table(found.get("hooks")).get("SessionStart") for _, found in Settings(root).files
        )
        listed = f"{platform.DATA_UNDER_HOME}/hooks/journal" in common.flatten(list(groups))
        listed |= "CLAUDE_PLUGIN_ROOT" in os.environ  # The plugin has every hook.
        return listed and platform.is_program(platform.data("hooks/journal"))

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        from memory_harness.hosts.claude.window import window

        return window(model, model_window, root)

    def offer_command(self, folder: str) -> bool:
        script = os.environ.get("CLAUDE_ENV_FILE")
        if not script:
            return False
        line = os.fsencode(f'export PATH="$PATH":{shell.quoted(folder)}\n')
        with open(script, "ab+") as file:
            file.seek(0)
            if line not in file.read():
                file.write(b"\n" + line)
        return True

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.claude import deny_rules

        return deny_rules.commit_denial(root, pid)

    def parent_of(self, event: Event) -> str:
        from memory_harness.hosts.claude import forks

        return forks.parent_of(event)

    def left_behind(self, event: Event, parent_transcript: str) -> list[Heard] | None:
        return rewinds.left_behind(event.transcript, parent_transcript)

    def shows_rewinds_late(self, transcript: str) -> bool:
        return rewinds.can_show(transcript)

    def never_sent(self, transcript: str, requests: list[Heard]) -> list[Heard]:
        from memory_harness.hosts.claude import blocks

        return blocks.never_sent(transcript, requests)

    def asked_at(self, transcript: str, call_id: str, since: float) -> float:
        for row in common.Transcript(transcript, 0).rows(b'"tool_use"'):
            moment = common.time_of(row)
            if moment < since:  # The call's row has yet to be written.
                break
            content = tables(table(row.get("message")).get("content"))
            if any(block.get("id") == call_id for block in content):
                return moment
        return 0.0

    def saves_session(self, event: Event) -> bool:
        if os.environ.get("CLAUDE_CODE_SKIP_PROMPT_HISTORY", "").lower() in _TRUE:
            return False
        return "--no-session-persistence" not in platform.arguments_of(event.pid)


HOST: Host = ClaudeCode()
