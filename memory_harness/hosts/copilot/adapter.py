"""Copilot CLI's payloads and replies."""

from __future__ import annotations

import os

from memory_harness.events import Call, Heard, Host, Window
from memory_harness.hosts import common
from memory_harness.hosts.copilot import rows
from memory_harness.system import platform
from memory_harness.text import fastjson
from memory_harness.text.fastjson import table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Bookmark, Cache, CallKind, Event, Reply, Usage

EVENTS = {
    "session-start": "sessionStart",
    "prompt": "userPromptSubmitted",
    "subagent-start": "subagentStart",
    "pre-tool": "preToolUse",
    "step": "postToolUse",
    "pre-compact": "preCompact",
    "stop": "agentStop",
    "session-end": "sessionEnd",
}
EDIT_TOOLS = ("create", "edit", "apply_patch", "str_replace_editor")
_KINDS: dict[str, CallKind] = {
    **dict.fromkeys(EDIT_TOOLS, "edit"),
    **dict.fromkeys(("read_bash", "list_bash", "read_agent", "list_agents"), "wait"),
    "bash": "shell",
    "view": "read",
}
_ANSWERS = ("User selected: ", "User responded: ")
_MACHINE_OPENINGS = (
    "<system_notification>",
    "You have not yet marked the task as complete using the task_complete tool.",  # Autopilot.
)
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
        calls = common.patch_edits(common.flatten(raw), cwd)
    else:
        calls = [_call(name, given, cwd)]
    for call in calls:
        call.failed = "error" in payload or outcome.get("resultType", "success") != "success"
    for call in calls[:1]:
        call.request = common.request_of(name, given or {"patch": raw})
        call.result = text(outcome.get("textResultForLlm") or payload.get("error"))
        if call.kind == "shell":
            _read_ending(call)
    return calls


def _call(name: str, given: dict[str, Any], cwd: str) -> Call:
    views = name == "str_replace_editor" and given.get("command") == "view"
    # An MCP tool is named SERVER-TOOL.
    call = Call("read" if views else _KINDS.get(name, "external" if "-" in name else "other"))
    if path := common.usable_path(given.get("path")):
        call.paths = [os.path.join(cwd, platform.expand(path))]
    call.command = text(given.get("command")) if call.kind == "shell" else ""
    call.added = text(given.get("file_text") or given.get("new_str"))
    call.removed = text(given.get("old_str"))
    return call


def _read_ending(call: Call) -> None:
    """Any exit code is a success to the client. The last line has it, and a new id each time."""
    output, found, code = call.result.rpartition(" completed with exit code ")
    if found and code.endswith(">") and code[:-1].isdecimal() and len(code) < 10:
        call.result = output.rpartition("<shellId: ")[0]
        call.exit_code = int(code[:-1])
        call.failed = call.exit_code != 0
    else:
        call.ran = False
        call.in_background = not call.failed


def _answers(payload: dict[str, Any], calls: list[Call]) -> list[Heard]:
    if payload.get("toolName") != "ask_user" or not calls[0].result.startswith(_ANSWERS):
        return []
    given = table(payload.get("toolArgs"))
    question = text(given.get("question") or given.get("message"))
    return [Heard("answer", calls[0].result.partition(": ")[2], question)]


class Copilot(Host):
    name = "copilot"
    limit = 10_000  # What follows a tool's result is cut at 10 kB.
    # A subagent's shell has an id in it that no hook is told.
    session_variable = shell_variable = "COPILOT_AGENT_SESSION_ID"
    bundle_at_start = asks_user = True
    announces_compaction = blocks_compaction = reports_every_call = keeps_plan = False

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        # The client runs both scopes. The user's needs no trust, so that is the one to speak.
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
        if kind in ("prompt", "stop") or payload.get("toolName") == "exit_plan_mode":
            rows.catch_up(event.transcript, payload.get("timestamp"))
            event.planning = rows.is_planning(event.transcript)
        if kind == "session-start":
            event.source = "startup" if event.source == "new" else event.source
            event.bundle_lost = event.source == "resume"  # This context replaces the last start's.
        elif kind == "prompt":
            rows.let_session_start(event.transcript)
            clients_own = event.prompt.lstrip().startswith(_MACHINE_OPENINGS)
            event.human = not (
                clients_own or rows.is_a_hooks_reason(event.transcript, event.prompt)
            )
            event.turn_id = rows.turn_id(payload)
            if event.human:
                event.heard = [Heard("prompt", event.prompt)]
        elif kind in ("pre-tool", "step"):
            event.calls = _calls(payload, event.cwd)
            event.heard = _answers(payload, event.calls)
        elif kind == "pre-compact":
            event.heard = [Heard("compact", text(payload.get("customInstructions")))]
        elif kind == "stop":
            event.message = rows.last_message(event.transcript)
            event.scheduled = rows.scheduled(event.transcript)
            event.background_agent = rows.has_running_agent(event.transcript)
        elif (kind, event.source) == ("session-end", "complete"):
            # With -p this follows each turn, even one that an agent's result will continue.
            return None if rows.has_running_agent(event.transcript) else event
        return event

    def reply(self, event: Event, reply: Reply) -> str:
        fields = {}
        if event.kind == "stop":
            fields = {"decision": "block", "reason": reply.refusal} if reply.refusal else {}
        elif event.kind == "pre-tool" and (reason := reply.refusal or reply.question):
            decision = "deny" if reply.refusal else "ask"
            fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
        elif reply.context and event.kind != "pre-compact":
            fields = {"additionalContext": "\n\n".join(reply.context)}
        # The client shows the user each line of this form, and takes the rest for the reply.
        shown = [{"type": "progress", "message": notice} for notice in reply.notices]
        return "".join(f"{fastjson.dumps(line)}\n" for line in (*shown, fields) if line)

    def shows_notices(self, event: Event) -> bool:
        return event.kind not in ("pre-compact", "session-end")

    def size(self, content: str) -> int:
        return len(content.encode("utf-8", "replace"))

    def usage(self, transcript: str, position: int) -> Usage:
        return rows.usage(transcript, position)

    def measure(self, event: Event, bookmark: Bookmark) -> None:
        event.usage = self.usage(bookmark.transcript, bookmark.position)
        if not common.was_cut_short(bookmark):
            refusals = rows.refusals(bookmark)
            event.declined = rows.declined(bookmark.transcript, refusals)
            event.heard[:0] = rows.typed_on_rejections(bookmark.transcript, refusals)
        if event.kind == "step" and not common.follows_prompt_with(bookmark, b'"modifiedPrompt"'):
            return
        from memory_harness.hosts.copilot import history

        marks = history.changed_by_hooks(bookmark) + history.rewound(bookmark.transcript)
        event.heard[:0] = marks
        if event.kind == "prompt" and any(mark.kind == "rewound-from" for mark in marks):
            event.bundle_lost = not history.holds_bundle(bookmark.transcript)

    def caps_turns(self, event: Event) -> bool:
        return False

    def has_journal_hook(self, root: str) -> bool:
        return False

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        size = model_window if model_window >= 1_000 else _ASSUMED_WINDOW
        return Window(size, size * 4 // 5, "the transcript" if size == model_window else "assumed")

    def offer_command(self, folder: str) -> bool:
        return False

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.copilot import deny_rules

        return deny_rules.commit_denial(root, pid)

    def parent_of(self, event: Event) -> str:
        return rows.parent(event.transcript, event.session)

    def left_behind(self, event: Event, parent_transcript: str) -> list[Heard] | None:
        from memory_harness.hosts.copilot import history

        return history.left_behind(event.transcript, parent_transcript)


HOST: Host = Copilot()
