"""The real Claude Code client, driven against a scripted model."""

import json
import queue
import subprocess
import threading
import time
import uuid
from dataclasses import dataclass, field

from tests.support import clients
from tests.support.sandbox import progress, wait_until

KEY = "sk-ant-made-up-key-for-a-loopback-mock"
TOOLS = "Bash,Read,Write,Edit,Agent,Skill,EnterWorktree"
# The client writes its transcript every 100 ms. No real model answers sooner than that.
LATENCY = 0.12


@dataclass
class Say:
    blocks: list = field(default_factory=list)
    tokens: int = 5_000
    too_long: bool = False


def say(text="ok", **options):
    return Say([{"type": "text", "text": text}], **options)


def use(name, given, **options):
    return Say([{"type": "tool_use", "name": name, "input": given}], **options)


def bash(command=None, **options):
    return use("Bash", {"command": command or f"echo {uuid.uuid4().hex}"}, **options)


def write(path, content=None, **options):
    content = content or f"value = '{uuid.uuid4().hex}'\n"
    return use("Write", {"file_path": str(path), "content": content}, **options)


def checkpoint(next_step="Polish it.", more="", **options):
    return bash(f"cat > PROGRESS.md <<'END'\n{progress(next_step, more)}\nEND", **options)


def commit(**options):
    return bash("git add -A && git commit -qm work", **options)


def delegate(**more):
    given = {"description": "help", "prompt": "Help.", "subagent_type": "general-purpose"}
    return use("Agent", given | {"run_in_background": False} | more)


def script(*replies, subagent=()):
    """Answers in order. A reply may be a function of the request."""
    waiting = {"main": list(replies), "subagent": list(subagent)}

    def policy(request):
        reply = waiting[request.kind].pop(0) if waiting.get(request.kind) else None
        return reply(request) if callable(reply) else reply

    return policy


def _words(content):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text") or _words(block.get("content", "")) for block in content)


class Request:
    """What the model was sent: `text` is all of it, `new` what came since it last spoke."""

    def __init__(self, headers, body):
        messages = body["messages"]
        spoke = max((i for i, m in enumerate(messages) if m["role"] == "assistant"), default=-1)
        self.text = "\n".join(_words(m["content"]) for m in messages)
        self.new = "\n".join(_words(m["content"]) for m in messages[spoke + 1 :])
        if "create a detailed summary of" in self.new:
            self.kind = "compact"
        elif "x-claude-code-agent-id" in headers:
            self.kind = "subagent"
        else:
            self.kind = "main" if body.get("tools") else "side"


@dataclass
class Run:
    requests: list
    events: list

    @property
    def main(self):
        return [request for request in self.requests if request.kind == "main"]

    @property
    def kinds(self):
        return [request.kind for request in self.requests if request.kind != "side"]

    @property
    def results(self):
        return [event for event in self.events if event.get("type") == "result"]

    @property
    def alive(self):
        return bool(self.results) and not any(result["is_error"] for result in self.results)

    @property
    def after_compaction(self):
        """The first request that follows the first compaction."""
        at = next(i for i, request in enumerate(self.requests) if request.kind == "compact")
        return next(request for request in self.requests[at:] if request.kind == "main")

    @property
    def hook_output(self):
        return "".join(
            e.get("stdout", "") for e in self.events if e.get("subtype") == "hook_response"
        )

    def told(self, words):
        """The numbers of the requests that brought these words."""
        return [number for number, request in enumerate(self.main) if words in request.new]


class Interrupt:
    """A turn: send the prompt, and press Esc once the file exists."""

    def __init__(self, prompt, path):
        self.prompt, self.path = prompt, path


class Claude:
    def __init__(self, box, version=None):
        self.box = box
        self.program = clients.install("claude", version)
        self.requests = []
        self.policy = script()
        self.mock = clients.Mock(self._answer)
        # As after a first interactive run. Until then the client ignores `permissions.allow`.
        seen = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(box.root): {"hasTrustDialogAccepted": True}},
        }
        (box.home / ".claude").mkdir(exist_ok=True)
        (box.home / ".claude/.claude.json").write_text(json.dumps(seen))

    def env(self, **more):
        return clients.client_env(
            self.box,
            ANTHROPIC_API_KEY=KEY,
            ANTHROPIC_BASE_URL=clients.URL,
            CLAUDE_CONFIG_DIR=str(self.box.home / ".claude"),
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            DISABLE_AUTOUPDATER="1",
            **more,
        )

    def _answer(self, path, headers, body):
        if path != "/v1/messages":
            return 404, "application/json", "{}"
        request = Request(headers, body)
        self.requests.append(request)
        default = say("<summary>A summary.</summary>" if request.kind == "compact" else "ok")
        reply = self.policy(request) or default
        time.sleep(LATENCY)
        if reply.too_long:
            message = "prompt is too long: 201000 tokens > 200000 maximum"
            error = {"type": "invalid_request_error", "message": message}
            return 400, "application/json", json.dumps({"type": "error", "error": error})
        stream = [(name, {"type": name, **data}) for name, data in _stream(reply, body["model"])]
        return 200, "text/event-stream", clients.events(*stream)

    def run(self, policy, *turns, model="claude-sonnet-4-6", mode="acceptEdits", **options):
        """One `claude -p` session. A turn is a prompt, or a function to call between prompts."""
        self.policy, self.requests = policy, []
        command = [self.program, "-p", "--verbose", "--include-hook-events"]
        command += ["--input-format", "stream-json", "--output-format", "stream-json"]
        command += ["--permission-mode", mode, "--allowedTools", options.get("tools", TOOLS)]
        command += [*(["--model", model] if model else []), *options.get("arguments", ())]
        events, finished = [], queue.Queue()
        with self.mock.client(
            command,
            cwd=options.get("cwd", self.box.root),
            env=self.env(**options.get("env", {})),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as client:
            reader = threading.Thread(target=_collect, args=(client.stdout, events, finished))
            reader.start()
            for turn in turns:
                if callable(turn):
                    turn()
                else:
                    _take_turn(client.stdin, turn)
                    assert finished.get(timeout=120), "the client exited"
            client.stdin.close()
            client.wait(60)
        reader.join()
        return Run(self.requests, events)


def _collect(stream, events, finished):
    for line in stream:
        if line.startswith(b"{"):
            events.append(json.loads(line))
            if events[-1].get("type") == "result":
                finished.put(True)
    finished.put(False)


def _take_turn(stdin, turn):
    def send(message):
        stdin.write(json.dumps(message).encode() + b"\n")
        stdin.flush()

    send({"type": "user", "message": {"role": "user", "content": getattr(turn, "prompt", turn)}})
    if isinstance(turn, Interrupt):
        wait_until(turn.path.exists)
        time.sleep(0.3)
        send({"type": "control_request", "request_id": "1", "request": {"subtype": "interrupt"}})


def _stream(reply, model):
    usage = {"input_tokens": reply.tokens, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    yield "message_start", {"message": message | {"model": model, "content": [], "usage": usage}}
    for index, block in enumerate(reply.blocks):
        if block["type"] == "text":
            opening, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            opening = block | {"id": f"toolu_{uuid.uuid4().hex[:24]}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield "content_block_start", {"index": index, "content_block": opening}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    reason = "tool_use" if reply.blocks[-1]["type"] == "tool_use" else "end_turn"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}
