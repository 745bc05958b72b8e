"""Copilot CLI's payloads and replies."""

from __future__ import annotations

import os

from memory_harness.events import Host, JournalItem, Window
from memory_harness.hosts import common, transcripts
from memory_harness.hosts.copilot import rows
from memory_harness.system import platform
from memory_harness.text.fastjson import table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Bookmark, Cache, Call, Event, Reply, Usage

EVENTS = {
    "session-start": "sessionStart",
    "prompt": "userPromptSubmitted",
    "subagent-start": "subagentStart",
    "pre-tool": "preToolUse",
    "pre-call": "preToolUse",
    "step": "postToolUse",
    "pre-compact": "preCompact",
    "stop": "agentStop",
    "session-end": "sessionEnd",
}
EDIT_TOOLS = ("create", "edit", "apply_patch", "str_replace_editor")
_TOOLS = common.Tools(
    {
        **dict.fromkeys(EDIT_TOOLS, "edit"),
        **dict.fromkeys(("read_bash", "list_bash", "read_agent", "list_agents"), "wait"),
        "bash": "shell",
        "view": "read",
    },
    path=("path",),
    added=("file_text", "new_str"),
    removed=("old_str",),
    expands_home=True,
)
_ANSWERS = ("User selected: ", "User responded: ")
_ASSUMED_WINDOW = 128_000
FROM_PROJECT = "MEMORY_HARNESS_FROM_PROJECT"  # The project's entries set this variable.


def user_folder() -> str:
    return os.environ.get("COPILOT_HOME") or platform.expand("~/.copilot")


def hook_files(root: str) -> dict[str, str]:
    name = "hooks/memory-harness.json"
    return {"project": f"{root}/.github/{name}", "user": f"{user_folder()}/{name}"}


def _has_our_hooks(path: str) -> bool:
    file = common.read_settings(path)
    ours = f"{platform.DATA_UNDER_HOME}/hooks/session-start" in common.flatten(file.get("hooks"))
    return ours and not file.get("disableAllHooks")


def runs_own_hooks() -> bool:
    """Whether this process is a hook of Copilot's, which also runs those installed for it."""
    root = os.environ.get("COPILOT_PROJECT_DIR")
    return any(map(_has_our_hooks, hook_files(root).values() if root else ()))


def _calls(payload: dict[str, Any], cwd: str) -> list[Call]:
    name = text(payload.get("toolName"))
    raw = payload.get("toolArgs")
    given = table(raw)
    outcome = table(payload.get("toolResult"))
    if name == "apply_patch":  # Its arguments are the patch itself, not an object.
        from memory_harness.hosts import patches

        calls = patches.edits(common.flatten(raw), cwd)
    else:
        # An MCP tool is named SERVER-TOOL.
        calls = [_TOOLS.call(name, given, cwd, is_external="-" in name)]
        calls[0].tools += common.mcp_names(name, "-")
        if name == "str_replace_editor" and given.get("command") == "view":
            calls[0].kind = "read"
    for call in calls:
        call.failed = "error" in payload or outcome.get("resultType", "success") != "success"
    if calls:
        first = calls[0]
        first.request = common.request_of(name, given or {"patch": raw})
        first.result = text(outcome.get("textResultForLlm") or payload.get("error"))
        if first.kind == "shell":
            _read_ending(first)
    return calls


def _read_ending(call: Call) -> None:
    """The client takes any exit code for a success. The last line has the code, and a new id."""
    output, found, code = call.result.rpartition(" completed with exit code ")
    if found and code.endswith(">") and code[:-1].isdecimal() and len(code) < 10:
        call.result = output.rpartition("<shellId: ")[0]
        call.exit_code = int(code[:-1])
        call.failed = call.exit_code != 0
    else:
        call.ran = False
        call.in_background = not call.failed


def _answers(payload: dict[str, Any], calls: list[Call]) -> list[JournalItem]:
    if payload.get("toolName") != "ask_user" or not calls[0].result.startswith(_ANSWERS):
        return []
    given = table(payload.get("toolArgs"))
    question = text(given.get("question") or given.get("message"))
    return [JournalItem("answer", calls[0].result.partition(": ")[2], question)]


class Copilot(Host):
    name = "copilot"
    limit = 10_000  # What follows a tool's result is cut at 10 kB.
    # A subagent's shell has an id in it that no hook is told.
    session_variable = shell_variable = "COPILOT_AGENT_SESSION_ID"
    asks_user = True
    announces_compaction = False

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        # The client runs both scopes. The user's scope needs no trust, so that one answers.
        if os.environ.get(FROM_PROJECT) and _has_our_hooks(hook_files("")["user"]):
            return None
        # A subagent has a session id of its own, but its work is its parent's.
        session = text(payload.get("parentAgentId") or payload.get("sessionId"))
        renamed = {"session_id": session, "agent_id": payload.get("agentId")}
        event = common.event_from(self, kind, payload | renamed)
        if event is None or (event.subagent and kind in ("prompt", "stop")):
            return None
        # Most payloads lack the path.
        usual = common.usable_path(f"{user_folder()}/session-state/{session}/events.jsonl")
        given = common.usable_path(payload.get("transcriptPath"))
        event.transcript = usual if os.path.isdir(os.path.dirname(usual)) else given
        event.launch_folder = os.environ.get("COPILOT_PROJECT_DIR", "")
        event.planning = None  # No payload has the mode, and a step cannot afford to look for it.
        if kind not in (*common.BEFORE_A_CALL, "step"):
            from memory_harness.hosts.copilot import turns

            return turns.add_fields(event, payload)
        if kind == "step" and payload.get("toolName") == "exit_plan_mode":
            from memory_harness.hosts.copilot import turns

            event.planning = turns.is_planning(event.transcript, payload)
        event.calls = _calls(payload, event.cwd)
        event.for_journal = _answers(payload, event.calls)
        return event

    def reply(self, event: Event, reply: Reply) -> str:
        from memory_harness.hosts import replies

        fields = {}
        if event.kind == "stop":
            fields = replies.block(reply)
        elif event.kind in common.BEFORE_A_CALL and (reply.refusal or reply.question):
            decision, reason = replies.permission(reply)
            fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
        elif reply.context and event.kind != "pre-compact":
            fields = {"additionalContext": replies.context_of(reply)}
        # The client shows the user each line of this form, and takes the rest for the reply.
        shown = [{"type": "progress", "message": notice} for notice in reply.notices]
        return "".join(f"{replies.as_json(line)}\n" for line in (*shown, fields) if line)

    def size(self, content: str) -> int:
        return len(content.encode("utf-8", "replace"))

    def usage(self, transcript: str, position: int) -> Usage:
        return rows.usage(transcript, position)

    def measure(self, event: Event, bookmark: Bookmark) -> None:
        event.usage = self.usage(bookmark.transcript, bookmark.position)
        new_rows = transcripts.rows_since(bookmark, *rows.REFUSAL_CUES)
        if any(map(rows.is_refusal, new_rows)) and not transcripts.was_cut_short(bookmark):
            from memory_harness.hosts.copilot import declines

            declines.add_to(event, new_rows, bookmark.transcript)
        if event.kind != "step" or transcripts.follows_prompt_with(bookmark, b'"modifiedPrompt"'):
            from memory_harness.hosts.copilot import history

            history.correct(event, bookmark)

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        size = model_window if model_window >= 1_000 else _ASSUMED_WINDOW
        return Window(size, size * 4 // 5, "the transcript" if size == model_window else "assumed")

    def can_ask(self, event: Event) -> bool:
        """In 1.0.102, a yes to a hook's question lets the call past the client's own deny rules."""
        from memory_harness.hosts.copilot import deny_rules

        return not deny_rules.may_cover(event, user_folder())

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.copilot import deny_rules

        return deny_rules.commit_denial(root, pid)

    def parent_of(self, event: Event) -> str:
        from memory_harness.hosts.copilot import history

        return history.parent_of(event.transcript, event.session)

    def left_behind(self, event: Event, parent_transcript: str) -> list[JournalItem] | None:
        from memory_harness.hosts.copilot import history

        return history.left_behind(event.transcript, parent_transcript)


HOST: Host = Copilot()
