"""Gemini CLI's payloads, replies and transcript."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.events import Call, Heard, Host, Usage, Window
from memory_harness.hosts import common
from memory_harness.hosts.gemini import declines
from memory_harness.system import files, platform
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Bookmark, Cache, CallKind, Event, Reply

EVENTS = {
    "session-start": "SessionStart",
    "prompt": "BeforeAgent",
    "pre-tool": "BeforeTool",
    "step": "AfterTool",
    "pre-compact": "PreCompress",
    "stop": "AfterAgent",
    "session-end": "SessionEnd",
}
EDIT_TOOLS = ("write_file", "replace")
_KINDS: dict[str, CallKind] = {
    **dict.fromkeys(EDIT_TOOLS, "edit"),
    "run_shell_command": "shell",
    "read_file": "read",
    "read_background_output": "wait",
}
_SUMMARY = "<state_snapshot>"


def user_folder() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or platform.home(), ".gemini")


def _call(payload: dict[str, Any], cwd: str) -> Call:
    name = text(payload.get("tool_name"))
    given = table(payload.get("tool_input"))
    external = name.startswith("mcp_") or "mcp_context" in payload
    call = Call(_KINDS.get(name, "external" if external else "other"))
    response = table(payload.get("tool_response"))
    if path := common.usable_path(given.get("file_path")):
        call.paths = [os.path.join(cwd, path)]
    call.command = text(given.get("command")) if call.kind == "shell" else ""
    call.added = text(given.get("content") or given.get("new_string"))
    call.removed = text(given.get("old_string"))
    call.request = common.request_of(name, given)
    # The process group differs on every run, and would hide a repeated result.
    call.result = common.flatten(response.get("llmContent")).partition("\nProcess Group PGID:")[0]
    code = (
        call.result[-300:].partition("\nExit Code: ")[2].partition("\n")[0] if call.command else ""
    )
    call.in_background = bool(given.get("is_background"))
    cut_short = "Command was cancelled" in call.result[:200] or "timeout of" in call.result[:200]
    call.ran = not call.in_background
    call.exit_code = (
        int(code) if code.isdecimal() else None if code or cut_short or response.get("error") else 0
    )
    call.failed = bool(response.get("error")) or code not in ("", "0")
    return call


def _heard_in_call(payload: dict[str, Any], result: str) -> list[Heard]:
    name = payload.get("tool_name")
    given = table(payload.get("tool_input"))
    result = result.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()
    if name == "write_todos":
        return common.todo_list(given.get("todos"), "description")
    if name == "ask_user":
        answers = table(common.as_object(result).get("answers"))
        asked = enumerate(text(entry.get("question")) for entry in tables(given.get("questions")))
        return [Heard("answer", text(answers.get(str(at))), question) for at, question in asked]
    if name == "exit_plan_mode" and result.startswith("Plan rejected. User feedback: "):
        feedback = result.partition("feedback: ")[2].rpartition("\n\nThe plan is stored at")[0]
        return [Heard("rejection", feedback, "the plan")]
    if name == "exit_plan_mode" and result.startswith("Plan approved"):
        path = common.usable_path(result.partition(" is stored at: ")[2].partition("\n")[0])
        try:
            return [Heard("plan", (files.read(path) or b"").decode("utf-8", "replace"), path)]
        except (OSError, Fault):
            return []
    return []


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
    limit = 20_000  # The client sets none. This is room for a bundle and what is recalled.
    session_variable = "GEMINI_SESSION_ID"
    shell_variable = "GEMINI_CLI"
    # Context given at SessionStart is dropped after /clear, and on resume takes the user's first
    # prompt with it.
    bundle_at_start = False
    announces_compaction = blocks_compaction = reports_every_call = keeps_plan = False
    asks_user = False  # It has an "ask" decision, but a headless client that gets one exits.

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        event = common.event_from(self, kind, payload)
        # An automatic PreCompress comes before every request, whether or not it will compress.
        if event is None or (kind, event.source) == ("pre-compact", "auto"):
            return None
        event.launch_folder = os.environ.get("GEMINI_PROJECT_DIR", "")
        event.prompt = common.without_blocks(event.prompt, ("hook_context",))
        error = table(table(payload.get("tool_response")).get("error"))
        event.message = text(payload.get("prompt_response") or error.get("message"))
        event.calls = [_call(payload, event.cwd)] if kind in ("pre-tool", "step") else []
        typed = common.without_quoted_files(event.prompt)
        if kind == "prompt" and typed != "System: Please continue.":
            event.heard = [Heard("prompt", typed)]
        elif kind == "stop":
            # Any hook's reason for refusing a stop comes back as a prompt. Only this shows it up.
            event.opened_by = typed
        elif kind == "step":
            event.heard = _heard_in_call(payload, event.calls[0].result)
        return event

    def reply(self, event: Event, reply: Reply) -> str:
        fields: dict[str, Any] = {}
        if reply.refusal:
            fields = {
                "decision": "block" if event.kind == "stop" else "deny",
                "reason": reply.refusal,
            }
        elif reply.context and event.kind in ("prompt", "step"):
            context = "\n\n".join(reply.context)
            fields = common.context_reply(EVENTS[event.kind], common.to_be_escaped(context))
            if event.message:
                # The model gets only the error of a failed tool, so the context joins the error.
                fields = {"decision": "deny", "reason": f"{event.message}\n\n{context}"}
        return common.encode(fields, reply.notices)

    def shows_notices(self, event: Event) -> bool:
        return event.kind not in ("pre-compact", "session-end")

    def size(self, content: str) -> int:
        return len(content)

    def usage(self, transcript: str, position: int) -> Usage:
        usage = Usage()
        file = common.Transcript(transcript, position)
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
        event.declined = declines.since(bookmark)
        if event.kind == "step" and not common.follows_prompt_with(bookmark, b'"displayContent"'):
            return
        from memory_harness.hosts.gemini import history

        history.correct(event, bookmark)

    def caps_turns(self, event: Event) -> bool:
        return False

    def has_journal_hook(self, root: str) -> bool:
        return False

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        share, source = _compression_share(root)
        trigger = int((256_000 if "gemma" in model else 1_048_576) * share)
        return Window(trigger, trigger, source)

    def offer_command(self, folder: str) -> bool:
        return False

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.gemini import deny_rules

        return deny_rules.commit_denial(root, pid)

    def parent_of(self, event: Event) -> str:
        from memory_harness.hosts.gemini import history

        return history.imported_from(event)


HOST: Host = Gemini()
