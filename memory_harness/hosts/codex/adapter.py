"""Codex's payloads, replies and transcript."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.events import Host, Usage, Window
from memory_harness.hosts import common, transcripts
from memory_harness.hosts.codex import rows
from memory_harness.hosts.transcripts import Transcript
from memory_harness.system import files, platform
from memory_harness.text.fastjson import count, table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Bookmark, Cache, Call, Event, JournalItem, Reply

EVENTS = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "pre-call": "PreToolUse",
    "step": "PostToolUse",
    "pre-compact": "PreCompact",
    "stop": "Stop",
    "session-end": "SessionEnd",
    "subagent-start": "SubagentStart",
}
_TOOLS = common.Tools({"Bash": "shell", "write_stdin": "wait", "wait_agent": "wait"})
_ASSUMED_WINDOW = 258_400


def user_folder() -> str:
    return os.environ.get("CODEX_HOME") or platform.expand("~/.codex")


def _calls(payload: dict[str, Any], cwd: str) -> list[Call]:
    name = text(payload.get("tool_name"))
    given = payload.get("tool_input")
    result = common.flatten(payload.get("tool_response"))
    if name == "apply_patch":
        from memory_harness.hosts import patches

        calls = patches.edits(text(table(given).get("command")), cwd)
        for call in calls:
            call.failed = result.startswith("Exit code: ") and not result.startswith("Exit code: 0")
            call.failed |= result.startswith("apply_patch verification failed")
    else:
        call = _TOOLS.call(name, table(given), cwd, is_external=name.startswith("mcp__"))
        call.in_background = "Process running with session ID" in result[:300]
        call.ran = not call.in_background
        call.id = text(payload.get("tool_use_id"))[:100]
        calls = [call]
    if calls:
        calls[0].request = f"{name} {given}"
        calls[0].result = result
    return calls


def _add_from_transcript(event: Event, call: Call) -> None:
    """A command's payload has neither its folder nor its exit code."""
    if event.kind == "pre-call":
        call.folder = common.usable_path(rows.folder(event.transcript, call.id))
    elif event.kind == "step" and (ending := rows.ending(event.transcript, call.id)):
        call.exit_code = rows.exit_code(ending)
        call.failed = call.exit_code != 0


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
    blocks_compaction = True
    leaves_sessions_open = True  # With `/new`, on 0.177.

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        event = common.event_from(self, kind, payload)
        if event is None:
            return None
        event.message = text(payload.get("last_assistant_message"))
        event.unsaved = payload.get("transcript_path", "") is None  # `--ephemeral`
        event.turn_id = text(payload.get("turn_id"))[:100]
        if kind in (*common.BEFORE_A_CALL, "step"):
            event.calls = _calls(payload, event.cwd)
            for call in event.calls:
                if call.kind == "shell" and call.id:
                    _add_from_transcript(event, call)
        if kind == "session-start" and event.source in ("startup", "clear"):
            from memory_harness.hosts.codex import history

            event.client_version = history.begun_by(event.transcript)
        elif kind == "prompt" and not event.subagent:
            from memory_harness.hosts.codex import words

            event.for_journal = words.in_prompt(event.prompt)
        elif kind == "step" and payload.get("tool_name") in ("update_plan", "request_user_input"):
            from memory_harness.hosts.codex import words

            event.for_journal = words.in_call(payload)
        return event

    def reply(self, event: Event, reply: Reply) -> str:
        """One key that the event does not take voids the whole reply."""
        from memory_harness.hosts import replies

        name = EVENTS[event.kind]
        fields: dict[str, Any] = {}
        if event.kind == "pre-compact":
            # This aborts the turn, so only a manual compaction, which has none, may get it.
            if reply.refusal and event.source == "manual":
                fields = {"continue": False, "stopReason": reply.refusal}
        elif event.kind == "stop":
            fields = replies.block(reply)
        elif reply.refusal:
            fields = replies.permission_reply(name, "deny", reply.refusal)
        elif reply.context:
            fields = replies.context_reply(name, replies.context_of(reply))
        return replies.encode(fields, reply.notices)

    def size(self, content: str) -> int:
        return len(content.encode("utf-8", "replace"))

    def usage(self, transcript: str, position: int) -> Usage:
        usage = Usage()
        file = Transcript(transcript, position)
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
        if new_rows := transcripts.rows_since(bookmark, b'"declined"', b"Rejected("):
            from memory_harness.hosts.codex import declines

            event.declined = declines.in_rows(new_rows, bookmark.transcript)
        if event.kind not in ("step", "stop"):
            from memory_harness.hosts.codex import history

            history.correct(event, bookmark)

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        """`hard_stop` stays 0: refusing an automatic compaction deadlocks the session."""
        size = model_window if model_window >= 1_000 else _ASSUMED_WINDOW
        trigger = size * 90 // 95  # It compacts at 90% of a window of which it reports 95%.
        paths = [f"{root}/.codex/config.toml", f"{user_folder()}/config.toml"]
        limit, path = cached("codex-limit", paths, lambda: _compaction_limit(paths))
        if 1_000 <= limit < trigger:
            return Window(limit * 95 // 90, limit, f"model_auto_compact_token_limit in {path}")
        return Window(size, trigger, "the transcript" if size == model_window else "assumed")

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.codex import deny_rules

        return deny_rules.commit_denial(root, pid, user_folder())

    def parent_of(self, event: Event) -> str:
        from memory_harness.hosts.codex import history

        return history.parent_of(event)

    def copied_contexts(self, event: Event, parent_transcript: str) -> list[str]:
        from memory_harness.hosts.codex import history

        return history.copied_contexts(event.transcript)

    def left_behind(self, event: Event, parent_transcript: str) -> list[JournalItem] | None:
        from memory_harness.hosts.codex import history

        return history.left_behind(event.transcript, parent_transcript)

    def hid_failure(self, event: Event, call: Call) -> bool:
        """The row of a command's end has come before the hook so far, but nothing ensures it."""
        if call.exit_code is not None:
            return False
        from memory_harness.hosts import lookup

        row = lookup.awaited(event.transcript, call.id, lambda row: rows.is_ending(row, call.id))
        return bool(row) and rows.exit_code(row) != 0

    def never_sent(self, transcript: str, requests: list[JournalItem]) -> list[JournalItem]:
        from memory_harness.hosts.codex import history

        return history.never_sent(transcript, requests)


HOST: Host = Codex()
