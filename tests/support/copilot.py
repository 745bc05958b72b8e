"""The real GitHub Copilot CLI, driven against a scripted model."""

import json
import uuid

from tests.support import chat, clients


def shell(command=None, tokens=5_000):
    """It lasts until the client has written the usage of the request that asked for it."""
    command = command or f"sleep 0.3; echo {uuid.uuid4().hex}"
    return chat.use("bash", tokens, command=command, description="Run it")


def write(path, content="x = 1\n", tokens=5_000):
    return chat.use("create", tokens, path=path, file_text=content)


def patch(path):
    """Only some models are given this tool, which takes text and not JSON."""
    text = f"*** Begin Patch\n*** Add File: {path}\n+x = 1\n*** End Patch\n"
    call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "custom"}
    call["custom"] = {"name": "apply_patch", "input": text}
    return {"content": None, "tool_calls": [call]}, 5_000


def delegate(mode="sync"):
    task = {"name": "helper", "description": "Help", "prompt": chat.SUBTASK}
    return chat.use("task", **task, agent_type="general-purpose", mode=mode)


class Copilot:
    def __init__(self, box):
        self.box = box
        self.program = clients.install("copilot")
        self.model = chat.Chat()
        self.env = clients.client_env(
            box,
            COPILOT_OFFLINE="true",
            COPILOT_PROVIDER_BASE_URL=chat.URL,
            COPILOT_PROVIDER_API_KEY="made-up",
            COPILOT_PROVIDER_MAX_PROMPT_TOKENS="100000",
            COPILOT_MODEL="m",
            XDG_CACHE_HOME=str(clients.CACHE / "copilot-unpacked"),  # So that it unpacks once.
        )
        self.trust(box.root)

    def trust(self, *folders):
        (self.box.home / ".copilot").mkdir(exist_ok=True)
        config = {"trustedFolders": list(map(str, folders))}
        (self.box.home / ".copilot/config.json").write_text(json.dumps(config))

    def run(self, *replies, prompt="go", subagent=(), arguments=(), cwd=None):
        self.model.script(replies, subagent)
        command = [self.program, "--allow-all-tools", *arguments, "-p", prompt]
        self.model.sent.output = self.model.mock.run(
            command, cwd=cwd or self.box.root, env=self.env
        )
        return self.model.sent
