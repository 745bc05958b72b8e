"""Codex's payloads, replies and transcript."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.events import Call, Heard, Host, Usage, Window
from memory_harness.hosts import common
from memory_harness.hosts.codex import declines
from memory_harness.system import files, platform
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Bookmark, Cache, CallKind, Event, Reply

EVENTS = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "step": "PostToolUse",
    "pre-compact": "PreCompact",
    "stop": "Stop",
    "session-end": "SessionEnd",
    "subagent-start": "SubagentStart",
}
_KINDS: dict[str, CallKind] = {"Bash": "shell", "write_stdin": "wait", "wait_agent": "wait"}
_ADDED_BLOCKS = (
    *("hook_prompt", "environment_context", "subagent_notification", "skill", "turn_aborted"),
    *("user_shell_command", "user_instructions"),
)
_ASSUMED_WINDOW = 258_400


def user_folder() -> str:
    return os.environ.get("CODEX_HOME") or platform.expand("~/.codex")


def _calls(payload: dict[str, Any], cwd: str) -> list[Call]:
    name = text(payload.get("tool_name"))
    given = payload.get("tool_input")
    command = text(table(given).get("command"))
    result = common.flatten(payload.get("tool_response"))
    if name == "apply_patch":
        calls = common.patch_edits(command, cwd)
        for call in calls:
            call.failed = result.startswith("Exit code: ") and not result.startswith("Exit code: 0")
            call.failed |= result.startswith("apply_patch verification failed")
    else:
        calls = [Call(_KINDS.get(name, "external" if name.startswith("mcp__") else "other"))]
        calls[0].command = command if name == "Bash" else ""
        calls[0].in_background = "Process running with session ID" in result[:300]
        calls[0].ran = not calls[0].in_background
    for call in calls[:1]:
        call.request = f"{name} {given}"
        call.result = result
    return calls


def _typed(prompt: str) -> list[Heard]:
    words = common.without_blocks(prompt, _ADDED_BLOCKS)
    if words.startswith("# Context from my IDE setup:"):
        words = words.partition("\n## My request for Codex:")[2].strip()
    return [Heard("prompt", words)] if words else []


def _heard_in_call(payload: dict[str, Any]) -> list[Heard]:
    name = payload.get("tool_name")
    given = table(payload.get("tool_input"))
    if name == "update_plan":
        return common.todo_list(given.get("plan"), "step")
    if name != "request_user_input":
        return []
    answers = table(common.as_object(payload.get("tool_response")).get("answers"))
    asked = ((text(q.get("id")), text(q.get("question"))) for q in tables(given.get("questions")))
    return [Heard("answer", common.flatten(answers.get(key)), question) for key, question in asked]


def read_config(path: str) -> dict[str, Any]:
    """Raises ValueError if it is not TOML."""
    import tomllib  # Hooks come here only when the file has changed.

    return tomllib.loads((files.read(path) or b"").decode("utf-8-sig"))


def _compaction_limit(paths: list[str]) -> tuple[int, str]:
    for path in filter(os.path.isfile, paths):
        try:
            if limit := count(read_config(path).get("model_auto_compact_token_limit")):
                return limit, path
        except (OSError, Fault, ValueError, RecursionError):
            continue
    return 0, ""


class Codex(Host):
    name = "codex"
    limit = 10_000  # Past this, the middle is cut out.
    session_variable = "CODEX_SESSION_ID"
    shell_variable = ""
    bundle_at_start = announces_compaction = blocks_compaction = True
    reports_every_call = asks_user = keeps_plan = False

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        event = common.event_from(self, kind, payload)
        if event:
            event.message = text(payload.get("last_assistant_message"))
            event.unsaved = payload.get("transcript_path", "") is None  # `--ephemeral`
            event.calls = _calls(payload, event.cwd) if kind in ("pre-tool", "step") else []
            event.turn_id = text(payload.get("turn_id"))[:100]
            if kind == "prompt" and not event.subagent:
                event.heard = _typed(event.prompt)
            elif kind == "step":
                event.heard = _heard_in_call(payload)
        return event

    def reply(self, event: Event, reply: Reply) -> str:
        """One key that the event does not take voids the whole reply."""
        name = EVENTS[event.kind]
        fields: dict[str, Any] = {}
        if event.kind == "pre-compact":
            # This aborts the turn, so only a manual compaction, which has none, may get it.
            if reply.refusal and event.source == "manual":
                fields = {"continue": False, "stopReason": reply.refusal}
        elif event.kind == "stop":
            fields = {"decision": "block", "reason": reply.refusal} if reply.refusal else {}
        elif reply.refusal:
            fields = common.permission_reply(name, "deny", reply.refusal)
        elif reply.context:
            fields = common.context_reply(name, "\n\n".join(reply.context))
        return common.encode(fields, reply.notices)

    def shows_notices(self, event: Event) -> bool:
        return event.kind not in ("pre-compact", "session-end")

    def size(self, content: str) -> int:
        return len(content.encode("utf-8", "replace"))

    def usage(self, transcript: str, position: int) -> Usage:
        usage = Usage()
        file = common.Transcript(transcript, position)
        cues = (b'"token_usage_record"', b'"token_count"', b'"task_started"', b'"compacted"')
        for row in file.rows(*cues):
            payload = table(row.get("payload"))
            info = table(payload.get("info"))
            usage.compacted |= row.get("type") == "compacted" and usage.tokens is None
            # The other totals in these rows are running sums, not the size of the context.
            is_record = row.get("type") == "token_usage_record"
            reported = payload.get("usage") if is_record else info.get("last_token_usage")
            if usage.tokens is None and reported and not usage.compacted:
                usage.tokens = count(table(reported).get("total_tokens"))
            window = count((info or payload).get("model_context_window"))
            usage.model_window = usage.model_window or window
            if usage.model_window and (usage.tokens is not None or usage.compacted):
                break
        usage.position = file.position
        return usage

    def measure(self, event: Event, bookmark: Bookmark) -> None:
        event.usage = self.usage(bookmark.transcript, bookmark.position)
        event.declined = declines.since(bookmark)
        if event.kind in ("step", "stop"):
            return
        from memory_harness.hosts.codex import history

        event.heard[:0] = history.blocked(bookmark)
        is_resumed = (event.kind, event.source) == ("session-start", "resume")
        if is_resumed or event.kind in ("session-end", "journal"):
            event.heard[:0] = history.rewound(bookmark.transcript, event.session)
        if is_resumed:
            event.bundle_lost = history.lost_bundle(bookmark.transcript)

    def caps_turns(self, event: Event) -> bool:
        return False

    def has_journal_hook(self, root: str) -> bool:
        return False

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        """`hard_stop` stays 0: refusing an automatic compaction deadlocks the session."""
        size = model_window if model_window >= 1_000 else _ASSUMED_WINDOW
        trigger = size * 90 // 95  # It compacts at 90% of a window of which it reports 95%.
        paths = [f"{root}/.codex/config.toml", f"{user_folder()}/config.toml"]
        limit, path = cached("codex-limit", paths, lambda: _compaction_limit(paths))
        if 1_000 <= limit < trigger:
            return Window(limit * 95 // 90, limit, f"model_auto_compact_token_limit in {path}")
        return Window(size, trigger, "the transcript" if size == model_window else "assumed")

    def offer_command(self, folder: str) -> bool:
        return False

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.codex import deny_rules

        return deny_rules.commit_denial(root, pid)

    def parent_of(self, event: Event) -> str:
        opening = table(common.first_row(event.transcript).get("payload"))
        # A subagent's transcript can name the session that began it in the same way.
        return text(opening.get("forked_from_id")) if opening.get("id") == event.session else ""

    def left_behind(self, event: Event, parent_transcript: str) -> list[Heard] | None:
        from memory_harness.hosts.codex import history

        return history.left_behind(event.transcript, parent_transcript)

    def never_sent(self, transcript: str, requests: list[Heard]) -> list[Heard]:
        """What a hook blocked in mid-turn. `measure` finds a prompt that began a turn."""
        from memory_harness.hosts.codex import history

        found = []
        for turn in {request.about for request in requests if request.kind == "queued"}:
            messages = history.messages_of_turn(transcript, turn)
            sent = {said.text for message in messages[1:] for said in _typed(message)}
            queued = [r for r in requests if r.kind == "queued" and r.about == turn]
            # A row that matches none may be one that the journal spells otherwise, as it masks.
            if messages and sent <= {request.text for request in queued}:
                found += [request for request in queued if request.text not in sent]
        return found

    def saves_session(self, event: Event) -> bool:
        return not event.unsaved


HOST: Host = Codex()
