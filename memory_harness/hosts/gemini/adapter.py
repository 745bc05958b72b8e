"""Gemini CLI's payloads, replies and transcript."""

from __future__ import annotations

import os

from memory_harness.events import Host, Usage, Window
from memory_harness.hosts import common, transcripts
from memory_harness.hosts.transcripts import Transcript
from memory_harness.system import platform
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Bookmark, Cache, Call, Event, Reply

EVENTS = {
    "session-start": "SessionStart",
    "prompt": "BeforeAgent",
    "pre-tool": "BeforeTool",
    "pre-call": "BeforeTool",
    "step": "AfterTool",
    "pre-compact": "PreCompress",
    "stop": "AfterAgent",
    "session-end": "SessionEnd",
}
EDIT_TOOLS = ("write_file", "replace")
_TOOLS = common.Tools(
    {
        **dict.fromkeys(EDIT_TOOLS, "edit"),
        "run_shell_command": "shell",
        "read_file": "read",
        "read_background_output": "wait",
    },
    path=("file_path",),
    added=("content", "new_string"),
    removed=("old_string",),
    folder=("dir_path",),
)
_TOOLS_WITH_WORDS = ("write_todos", "ask_user", "exit_plan_mode")
# As of 0.72.0. Esc while a command runs gives another reason.
_REFUSALS = (
    "[Operation Cancelled] Reason: User denied execution",
    "Tool execution denied by policy",
)
# How a command's result opens if it has no exit code. Any other opens with "Output: ".
_CUT_SHORT = ("Command was cancelled", "Command was automatically cancelled")
_BLOCKED = "Command injection detected"
_IN_BACKGROUND = ("Command moved to background", "Command is running in background")
_SUMMARY = "<state_snapshot>"


def user_folder() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or platform.home(), ".gemini")


def _call(payload: dict[str, Any], cwd: str) -> Call:
    name = text(payload.get("tool_name"))
    given = table(payload.get("tool_input"))
    response = table(payload.get("tool_response"))
    is_external = name.startswith("mcp_") or "mcp_context" in payload
    call = _TOOLS.call(name, given, cwd, is_external=is_external)
    if server := table(payload.get("mcp_context")):
        tool = text(server.get("tool_name"))
        call.tools.append(common.mcp_name(text(server.get("server_name")), tool))
    # The process group differs on every run, and would hide a repeated result.
    call.result = common.flatten(response.get("llmContent")).partition("\nProcess Group PGID:")[0]
    call.failed = bool(response.get("error"))
    if call.kind == "shell":
        _read_ending(call, in_background=bool(given.get("is_background")))
    return call


def _read_ending(call: Call, *, in_background: bool) -> None:
    opening = call.result[:200].removeprefix("<untrusted_context>\n")
    call.in_background = in_background or opening.startswith(_IN_BACKGROUND)
    call.ran = not (call.in_background or opening.startswith(_BLOCKED))
    ending = call.result[-300:]
    _, has_code, rest = ending.rpartition("\nExit Code: ")  # The client leaves it out when it is 0.
    code = rest.partition("\n")[0] if has_code else "0"
    was_killed = any(line.startswith("Signal: ") for line in ending.split("\n")[-2:])
    call.failed |= was_killed or code != "0" or opening.startswith((*_CUT_SHORT, _BLOCKED))
    if code.isdecimal() and (has_code or not call.failed):
        call.exit_code = int(code)


def _is_summary(row: dict[str, Any]) -> bool:
    """Up to 0.61 the summary came inside a row that replaced the whole history."""
    for message in tables(table(row.get("$set")).get("messages"))[:2] or [row]:
        content = message.get("content")
        said = text(content) or "".join(text(part.get("text")) for part in tables(content))
        whole = _SUMMARY in said and said.rstrip().endswith("</state_snapshot>")
        if message.get("type") == "user" and (said.startswith(_SUMMARY) or whole):
            return True
    return False


def read_settings(path: str) -> dict[str, Any]:
    return common.read_settings(path, comments=True)


def _compression_share(root: str) -> tuple[float, str]:
    for path in (f"{root}/.gemini/settings.json", f"{user_folder()}/settings.json"):
        share = table(read_settings(path).get("model")).get("compressionThreshold")
        if isinstance(share, int | float) and 0.01 <= share <= 1:
            return share, f"model.compressionThreshold in {path}"
    return 0.5, "half the model's window, where Gemini compresses by default"


class Gemini(Host):
    name = "gemini"
    session_variable = "GEMINI_SESSION_ID"
    shell_variable = "GEMINI_CLI"
    # Context given at SessionStart is dropped after /clear, and on resume takes the user's first
    # prompt with it.
    bundle_at_start = False
    announces_compaction = False
    asks_user = False  # It has an "ask" decision, but a headless client that gets one exits.

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        event = common.event_from(self, kind, payload)
        # An automatic PreCompress comes before every request, whether or not it will compress.
        if event is None or (kind, event.source) == ("pre-compact", "auto"):
            return None
        event.launch_folder = os.environ.get("GEMINI_PROJECT_DIR", "")
        error = table(table(payload.get("tool_response")).get("error"))
        event.message = text(payload.get("prompt_response") or error.get("message"))
        if kind in (*common.BEFORE_A_CALL, "step"):
            event.calls = [_call(payload, event.cwd)]
        if kind in ("prompt", "stop"):
            from memory_harness.hosts.gemini import words

            words.add_prompt(event)
        elif kind == "step" and payload.get("tool_name") in _TOOLS_WITH_WORDS:
            from memory_harness.hosts.gemini import words

            event.for_journal = words.in_call(payload, event.calls[0].result)
        return event

    def reply(self, event: Event, reply: Reply) -> str:
        from memory_harness.hosts import replies

        fields: dict[str, Any] = {}
        if reply.refusal:
            decision = "block" if event.kind == "stop" else "deny"
            fields = {"decision": decision, "reason": reply.refusal}
        elif reply.context and event.kind in ("prompt", "step"):
            context = replies.context_of(reply)
            if event.message:
                # The model gets only the error of a failed tool, so the context joins the error.
                fields = {"decision": "deny", "reason": f"{event.message}\n\n{context}"}
            else:
                fields = replies.context_reply(EVENTS[event.kind], replies.to_be_escaped(context))
        return replies.encode(fields, reply.notices)

    def usage(self, transcript: str, position: int) -> Usage:
        usage = Usage()
        file = Transcript(transcript, position)
        for row in file.rows(b'"tokens"', _SUMMARY.encode()):
            if _is_summary(row):
                usage.compacted = True
                break
            if usage.tokens is None and row.get("type") == "gemini" and row.get("tokens"):
                usage.tokens = count(table(row["tokens"]).get("total"))
                usage.model = text(row.get("model"))[:100]
        usage.position = file.position
        return usage

    def measure(self, event: Event, bookmark: Bookmark) -> None:
        event.usage = self.usage(bookmark.transcript, bookmark.position)
        if rows := transcripts.rows_since(bookmark, *map(str.encode, _REFUSALS)):
            from memory_harness.hosts.gemini import declines

            event.declined = declines.in_rows(rows, bookmark.transcript, _REFUSALS)
        if event.kind != "step" or transcripts.follows_prompt_with(bookmark, b'"displayContent"'):
            from memory_harness.hosts.gemini import history

            history.correct(event, bookmark)

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        share, source = _compression_share(root)
        trigger = int((256_000 if "gemma" in model else 1_048_576) * share)
        return Window(trigger, trigger, source)

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.gemini import deny_rules

        return deny_rules.commit_denial(root, pid, user_folder())

    def copied_contexts(self, event: Event, parent_transcript: str) -> list[str]:
        from memory_harness.hosts.gemini import history

        return history.copied_contexts(event)

    def parent_of(self, event: Event) -> str:
        from memory_harness.hosts.gemini import history

        return history.imported_from(event)


HOST: Host = Gemini()
