"""The real Codex client, driven against a scripted model."""

import json
import subprocess
import uuid

from tests.support import clients

CONFIG = """model = "gpt-5.5"
model_provider = "mock"
model_context_window = 100000
check_for_update_on_startup = false
tools.update_plan.enabled = true
analytics.enabled = false
feedback.enabled = false
features = {{ plugins = false, apps = false, daemon_auto_start = false }}
sandbox_workspace_write.exclude_slash_tmp = true
projects.{project}.trust_level = "trusted"

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
"""


def say(text="ok", tokens=5_000):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content}, tokens


def shell(command=None, tokens=5_000):
    arguments = json.dumps({"cmd": command or f"echo {uuid.uuid4().hex}"})
    return {"type": "function_call", "name": "exec_command", "arguments": arguments}, tokens


def shell_from_javascript(command):
    """The default model has one tool, from which it calls the others."""
    program = f"text(await tools.exec_command({json.dumps({'cmd': command})}))"
    return {"type": "custom_tool_call", "name": "exec", "input": program}, 5_000


def use(name, namespace=None, **arguments):
    call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
    return call | ({"namespace": namespace} if namespace else {}), 5_000


def write(path, content="x = 1", tokens=5_000):
    lines = "".join(f"+{line}\n" for line in content.splitlines())
    patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"
    return {"type": "custom_tool_call", "name": "apply_patch", "input": patch}, tokens


class Codex:
    def __init__(self, box, version=None):
        self.box = box
        self.program = clients.install("codex", version)
        self.mock = clients.Mock(self._answer)
        self.env = clients.client_env(box, MOCK_KEY="made-up")
        self.config = box.home / ".codex/config.toml"
        self.config.parent.mkdir(exist_ok=True)
        project = json.dumps(str(box.root), ensure_ascii=False)
        self.config.write_text(CONFIG.format(project=project, url=clients.URL))
        box.cli("install", "--host", "codex")
        box.commit()

    def _answer(self, path, headers, body):
        items = body["input"]
        if "CONTEXT CHECKPOINT COMPACTION" in json.dumps(items[-2:]):
            item, tokens = say("A summary.", 500)
            self.sent.compacted_at = len(self.sent.whole)
        elif "title" in json.dumps(body.get("text")):
            item, tokens = say('{"title": "A title"}')
        else:
            own = [
                n
                for n, i in enumerate(items)
                if i.get("role") == "assistant" or i["type"].endswith("_call")
            ]
            is_subagent = "x-openai-subagent" in headers
            thread = self.to_subagent if is_subagent else self.sent
            replies = self.subagent_replies if is_subagent else self.replies
            thread.add(items, items[own[-1] + 1 if own else 0 :])
            reply = replies.pop(0) if replies else say()
            item, tokens = reply(thread.new[-1]) if callable(reply) else reply
        name = uuid.uuid4().hex
        usage = {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
        steps = {
            "response.created": {"response": {"id": name}},
            "response.output_item.done": {"item": item | {"id": name, "call_id": name}},
            "response.completed": {"response": {"id": name, "usage": usage}},
        }
        return (
            200,
            "text/event-stream",
            clients.events(*((k, {"type": k, **v}) for k, v in steps.items())),
        )

    def run(self, *replies, prompt="go", approved=True, arguments=(), subagent=()):
        """A reply may be a function of what the model has just been sent."""
        self.replies, self.sent = list(replies), clients.Sent()
        self.subagent_replies, self.to_subagent = list(subagent), clients.Sent()
        flags = ["--dangerously-bypass-hook-trust"] * approved
        command = [self.program, "exec", *flags, "-s", "workspace-write", *arguments, prompt]
        self.sent.output = self.mock.run(command, cwd=self.box.root, env=self.env)
        return self.sent

    def hooks(self):
        """The client's own list of the project's hooks, with the hash that approves each."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        messages = [
            {
                "id": 1,
                "method": "initialize",
                "params": {"clientInfo": {"name": "t", "version": "0"}},
            },
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.box.root)]}},
        ]
        with self.mock.client(
            [self.program, "app-server"], cwd=self.box.root, env=self.env, **pipes
        ) as server:
            server.stdin.write("".join(json.dumps(message) + "\n" for message in messages))
            server.stdin.flush()
            answer = next(m for m in map(json.loads, server.stdout) if m.get("id") == 2)
        return answer["result"]["data"][0]
