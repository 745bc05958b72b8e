"""A short session replayed through the real hook executables. The agent is a script."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory_harness.errors import Fault
from memory_harness.hosts import wiring
from memory_harness.hosts.claude.adapter import EVENTS
from memory_harness.setup import rehearsal

_PROGRESS = """# Progress

## Goal
Add discount codes to the cart.

## State
- {state}

## Next step
{next}
"""


@dataclass
class Beat:
    title: str
    reply: str


class Replay:
    def __init__(self, scratch: Path) -> None:
        self.home = scratch / "home"
        self.root = scratch / "shop"
        self.transcript = scratch / "transcript.jsonl"
        self.calls = 0
        self.home.mkdir()
        self.root.mkdir()
        self.transcript.touch()
        rehearsal.git(self.root, "init", "-q")
        rehearsal.git(self.root, "checkout", "-qb", "main")
        self.command("install")
        progress = _PROGRESS.format(state="The cart adds up prices.", next="Write apply_discount.")
        (self.root / "PROGRESS.md").write_text(progress)
        (self.root / "cart.py").write_text("def total(prices):\n    return sum(prices)\n")
        freeze = "- `migrations/**` is already applied in production\n"
        (self.root / ".agent-memory/boot/90-freeze.md").write_text(freeze)
        reasons = ("--why", "Sums must be exact", "--rejected", "numpy: floats round wrongly")
        self.command("decide", "Keep prices in whole cents", *reasons)
        self.commit()

    def command(self, *arguments: str) -> None:
        done = subprocess.run(
            [sys.executable, "-I", "-m", "memory_harness", *arguments],
            cwd=self.root,
            env={"HOME": str(self.home), "PATH": rehearsal.DESKTOP_PATH},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise Fault(f"The demo could not run `{arguments[0]}`: {done.stderr.strip()}")

    def commit(self) -> None:
        rehearsal.git(self.root, "add", ".")
        rehearsal.git(self.root, "commit", "-qm", "Work on discounts")

    def fire(self, hook: str, **fields: Any) -> str:
        payload = {
            "session_id": "demo",
            "hook_event_name": EVENTS[hook],
            "transcript_path": str(self.transcript),
            "model": "claude-sonnet-4-6",
            **fields,
        }
        said = rehearsal.fire(wiring.command(hook, "claude"), payload, self.root, str(self.home))
        if not said.startswith("{"):
            return said
        reply = json.loads(said)
        parts = {**reply, **reply.get("hookSpecificOutput", {})}
        keys = ("additionalContext", "permissionDecisionReason", "reason", "systemMessage")
        return "\n".join(parts[key] for key in keys if key in parts)

    def write(self, name: str, content: str, tokens: int) -> str:
        """One step in which the agent writes a file. Returns what the hooks said."""
        self.calls += 1
        given = {"file_path": str(self.root / name), "content": content}
        call = {"tool_name": "Write", "tool_input": given, "tool_use_id": f"call-{self.calls}"}
        message = {"content": [{"id": call["tool_use_id"]}], "usage": {"input_tokens": tokens}}
        with self.transcript.open("a") as transcript:
            transcript.write(json.dumps({"type": "assistant", "message": message}) + "\n")
        denial = self.fire("pre-tool", **call)
        if not denial:
            (self.root / name).write_text(content)
        result = f"PreToolUse:Write hook error: {denial}" if denial else "ok"
        after = self.fire("step", tool_calls=[{**call, "tool_response": result}])
        return "\n".join(filter(None, (denial, after)))

    def checkpoint(self, state: str, next_step: str, tokens: int) -> str:
        return self.write("PROGRESS.md", _PROGRESS.format(state=state, next=next_step), tokens)

    def play(self) -> Iterator[Beat]:
        def beat(title: str, reply: str, expected: str) -> Beat:
            if expected not in reply or (reply and not expected):
                raise Fault(f"The demo went wrong at '{title}'. The hooks said: {reply!r}")
            return Beat(title, reply)

        start = self.fire("session-start", source="startup")
        yield beat("A session starts, and gets the bundle", start, "Write apply_discount")
        self.fire("prompt", prompt="Add discount codes to the cart.")
        for tokens in (25_000, 50_000, 75_000):
            self.write("discount.py", f"RATE = {tokens}\n", tokens)
        yield beat("The agent works, at 50% of context", self.write("discount.py", "", 100_000), "")
        asked = self.write("discount.py", "RATE = 1\n", 121_000)
        yield beat("It passes 60%", asked, "good time for a checkpoint")
        for tokens in (126_000, 131_000, 137_000):
            self.write("discount.py", f"RATE = {tokens}\n", tokens)
        paused = self.write("discount.py", "RATE = 2\n", 141_000)
        yield beat("It ignores that for three steps, then edits again", paused, "paused")
        blocked = self.fire("pre-compact", trigger="manual")
        yield beat("You type /compact", blocked, "does not cover")
        sealed = self.checkpoint("apply_discount is written.", "Test expired codes.", 146_000)
        yield beat("The agent writes the checkpoint", sealed, "")
        allowed = self.fire("pre-compact", trigger="manual")
        yield beat("/compact now passes, with a word for the summariser", allowed, "rejected")
        after = self.fire("session-start", source="compact")
        newest = after[after.find("=== PROGRESS.md") :]
        yield beat("The bundle comes back, up to date (shown in part)", newest, "expired codes")
        self.fire("prompt", prompt="Continue.")
        frozen = self.write("migrations/001.sql", "", 18_000)
        yield beat("The agent edits a frozen path", frozen, "is frozen")
        reopened = self.write("discount.py", "import numpy\n", 22_000)
        yield beat("It reaches for an option that was rejected", reopened, "round wrongly")
        self.write("discount.py", "RATE = 2\n", 27_000)
        self.write("test_discount.py", "def test_expired(): ...\n", 33_000)
        yield beat(
            "It takes that back, adds a file and tries to stop",
            self.fire("stop"),
            "before you stop",
        )
        self.checkpoint("Expired codes are tested.", "Show the discount at checkout.", 38_000)
        self.commit()
        yield beat("It checkpoints, commits and stops", self.fire("stop"), "")
        self.fire("session-end", reason="other")
