"""One Claude Code session: the payloads that it sends, in the order that it sends them."""

import json
import re
import time
import uuid

from tests.support.sandbox import Reply
from tests.support.shared_checkout.claims import Claims
from tests.support.shared_checkout.client import Client

_IN_A_TURN = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolBatch", "Stop")


class Session:
    def __init__(self, world, name):
        self.world = world
        self.name = name
        self.id = str(uuid.UUID(int=world.random.getrandbits(128), version=4))
        self.claims = Claims(name, world.ledger, world.now)
        self.client = Client(world.product, world.checkout, name)
        self.transcript = world.checkout.folder / f"{self.id}.jsonl"
        self.env = {"CLAUDE_CODE_SESSION_ID": self.id}
        self.calls = 0
        world.claims[name] = self.claims

    def start(self):
        self.world.log(self.name, "starts")
        self.world.count("sessions")
        self.fire("SessionStart", "startup", source="startup")

    def prompt(self):
        self.world.log(self.name, "is given a prompt")
        self.fire("UserPromptSubmit", prompt="Carry on with the shop.")

    def stop(self, *, again):
        """Returns whether it was refused."""
        self.world.log(self.name, "stops")
        replies = self.fire("Stop", last_assistant_message="Done.", stop_hook_active=again)
        return any(reply.context or reply.decision == "block" for reply in replies)

    def end(self):
        self.world.log(self.name, "ends")
        self.fire("SessionEnd", "other", reason="other")
        self.close()

    def kill(self):
        self.world.log(self.name, "is killed")
        self.world.count("sessions killed")
        self.claims.owed -= self.claims.by_shell  # No hook has heard of that command.
        self.claims.close_window(self.world.now)
        self.claims.hold(self.world.now)
        self.close()

    def close(self):
        if not self.claims.gone:
            self.claims.gone = True
            self.client.kill()

    def announce(self, tool, given):
        """What comes before a call. Returns the call."""
        if "memory-harness" in given.get("command", "") and self.claims.by_others:
            # The start of a process is known to 10 ms, and no person saves so close before one.
            time.sleep(0.04)
        self.calls += 1
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"toolu_{self.calls:024}"}
        usage = {"cache_read_input_tokens": 20_000, "output_tokens": 0}
        content = [{"type": "tool_use", "id": call["tool_use_id"]}]
        row = {"type": "assistant", "message": {"content": content, "usage": usage}}
        with self.transcript.open("a") as file:
            file.write(json.dumps(row) + "\n")
        self.fire("PreToolUse", tool, **call)
        return call

    def report(self, batch):
        """The end of a step. `batch` has each call, with its exit status and its output."""
        self.world.log(self.name, "ends the step")
        calls = []
        for call, status, output in batch:
            if status:
                code = status if status > 0 else 128 - status
                output = f"Exit code {code}\n{output}"
            else:
                self.fire("PostToolUse", call["tool_name"], **call, tool_response=output)
            calls.append(call | {"tool_response": output})
        self.fire("PostToolBatch", tool_calls=calls)

    def note_ignored(self):
        ignored = self.world.checkout.ignored(self.world.now)
        self.claims.saw_ignored(ignored, self.world.now)
        return ignored

    def fire(self, event, subject="", **fields):
        """Runs the hooks that the settings have for the event, if they match its subject."""
        payload = {
            "session_id": self.id,
            "transcript_path": str(self.transcript),
            "cwd": str(self.world.checkout.root),
            "hook_event_name": event,
            **fields,
        }
        if event in _IN_A_TURN:
            payload["permission_mode"] = "acceptEdits"
        replies = []
        for group in self.world.settings.get(event, []):
            matcher = group.get("matcher", "")
            if matcher in ("", "*") or re.fullmatch(matcher, subject):
                replies += [self._run(hook["command"], payload) for hook in group["hooks"]]
        # With no rule on commands, the hook before one starts no Python, and so sees nothing.
        if replies and (event, subject) != ("PreToolUse", "Bash"):
            self.note_ignored()
            self.claims.close_window(self.world.now)
            if event in ("SessionStart", "UserPromptSubmit", "Stop"):
                self.claims.had_to_look()
        return replies

    def _run(self, command, payload):
        world, event = self.world, payload["hook_event_name"]
        env = self.env | {"CLAUDE_PROJECT_DIR": str(world.checkout.root)}
        status, output = self.client.run("hook", command, env, json.dumps(payload))
        reply = Reply(output)
        words = "\n".join(filter(None, [reply.context, reply.reason, reply.notice]))
        world.heard(words)
        self.claims.heard(reply.context)
        if words and event != "SessionStart":  # A bundle would drown the log.
            world.log("", f"{event}: {words}")
        if status or (output and not reply.json):
            world.breach("fault", f"{event} ended with {status}: {output}")
        return reply
