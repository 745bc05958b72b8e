"""What Claude Code would send during the demo."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from memory_harness.hosts.claude.adapter import EVENTS
from memory_harness.hosts.installer import command
from memory_harness.hosts.stand_in import Fire

_TEXT_FIELDS = ("additionalContext", "permissionDecisionReason", "reason", "systemMessage")


class Client:
    def __init__(self, root: Path, scratch: Path, fire: Fire) -> None:
        self._root = root
        self._fire = fire
        self._calls = 0
        self._transcript = scratch / "transcript.jsonl"
        self._transcript.touch()

    def _send(self, hook: str, **fields: Any) -> str:
        payload = {
            "cwd": str(self._root),
            "session_id": "demo",
            "hook_event_name": EVENTS[hook],
            "transcript_path": str(self._transcript),
            "model": "claude-sonnet-4-6",
        }
        said = self._fire(command(hook, "claude"), payload | fields)
        if not said.startswith("{"):
            return said
        reply = json.loads(said)
        parts = {**reply, **reply.get("hookSpecificOutput", {})}
        return "\n".join(parts[key] for key in _TEXT_FIELDS if key in parts)

    def start(self, *, compacted: bool = False) -> str:
        source = "compact" if compacted else "startup"
        said = (self._send(hook, source=source) for hook in ("session-start", "journal"))
        return "\n\n".join(filter(None, said))

    def prompt(self, words: str) -> str:
        return self._send("prompt", prompt=words)

    def write(self, path: Path, content: str, tokens: int) -> str:
        self._calls += 1
        given = {"file_path": str(path), "content": content}
        call = {"tool_name": "Write", "tool_input": given, "tool_use_id": f"call-{self._calls}"}
        message = {"content": [{"id": call["tool_use_id"]}], "usage": {"input_tokens": tokens}}
        with self._transcript.open("a") as transcript:
            transcript.write(json.dumps({"type": "assistant", "message": message}) + "\n")
        denial = self._send("pre-tool", **call)
        if not denial:
            path.write_text(content)
        result = f"PreToolUse:Write hook error: {denial}" if denial else "ok"
        after = self._send("step", tool_calls=[{**call, "tool_response": result}])
        return "\n".join(filter(None, (denial, after)))

    def compact(self) -> str:
        return self._send("pre-compact", trigger="manual")

    def stop(self, message: str) -> str:
        return self._send("stop", last_assistant_message=message)

    def end(self) -> str:
        return self._send("session-end", reason="other")
