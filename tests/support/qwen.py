"""The real Qwen Code, driven against a scripted model."""

import json
import uuid

from tests.support import chat, clients

SETTINGS = {
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "ui": {"enableFollowupSuggestions": False},  # Each would take a reply from the script.
    "memory": {"enableManagedAutoMemory": False},
    "model": {"generationConfig": {"contextWindowSize": 200_000}},
}


def shell(command=None, tokens=5_000):
    return chat.use("run_shell_command", tokens, command=command or f"echo {uuid.uuid4().hex}")


def delegate(background=False):
    task = {"description": "Help", "prompt": chat.SUBTASK, "subagent_type": "general-purpose"}
    return chat.use("agent", **task, run_in_background=background)


class Qwen:
    def __init__(self, box):
        self.box = box
        self.program = clients.install("qwen")
        self.model = chat.Chat()
        self.env = chat.client_env(
            box, OPENAI_BASE_URL=chat.URL, OPENAI_API_KEY="made-up", OPENAI_MODEL="m"
        )
        self.configure()

    def configure(self, **more):
        (self.box.home / ".qwen").mkdir(exist_ok=True)
        (self.box.home / ".qwen/settings.json").write_text(json.dumps(SETTINGS | more))

    def write(self, name, content="x = 1\n", tokens=5_000):
        return chat.use("write_file", tokens, file_path=str(self.box.root / name), content=content)

    def run(self, *replies, prompt="go", subagent=(), arguments=()):
        self.model.script(replies, subagent)
        command = [self.program, "--auth-type", "openai", "--approval-mode", "yolo", *arguments]
        self.model.sent.output = self.model.mock.run(
            [*command, "-p", prompt], cwd=self.box.root, env=self.env
        )
        return self.model.sent
