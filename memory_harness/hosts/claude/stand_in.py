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
        self._session = 1
        self._transcript = scratch / "transcript.jsonl"
        self._transcript.touch()

    def _send(self, hook: str, **fields: Any) -> str:
        payload = {
            "cwd": str(self._root),
            "session_id": f"demo-{self._session}",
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
        call = self._call("Write", {"file_path": str(path), "content": content}, tokens)
        denial = self._send("pre-tool", **call)
        if not denial:
            path.write_text(content)
        return self._step(call, denial)

    def shell(self, line: str, tokens: int) -> str:
        call = self._call("Bash", {"command": line}, tokens)
        return self._step(call, self._send("pre-call", **call))

    def _call(self, tool: str, given: dict[str, str], tokens: int) -> dict[str, Any]:
        self._calls += 1
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"call-{self._calls}"}
        message = {"content": [{"id": call["tool_use_id"]}], "usage": {"input_tokens": tokens}}
        with self._transcript.open("a") as transcript:
            transcript.write(json.dumps({"type": "assistant", "message": message}) + "\n")
        return call

    def _step(self, call: dict[str, Any], denial: str) -> str:
        result = f"PreToolUse:{call['tool_name']} hook error: {denial}" if denial else "ok"
        after = self._send("step", tool_calls=[{**call, "tool_response": result}])
        return "\n".join(filter(None, (denial, after)))

    def compact(self) -> str:
        return self._send("pre-compact", trigger="manual")

    def stop(self, message: str) -> str:
        return self._send("stop", last_assistant_message=message)

    def end(self) -> str:
        said = self._send("session-end", reason="other")
        self._session += 1
        self._transcript = self._transcript.with_name(f"transcript-{self._session}.jsonl")
        self._transcript.touch()
        return said
