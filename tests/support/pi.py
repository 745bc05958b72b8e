"""The real pi, driven against a scripted model."""

import json
import subprocess
import threading
import uuid

from tests.support import chat, clients

WINDOW = 100_000  # It compacts above 83,616.
MODEL = {"id": "m", "contextWindow": WINDOW, "maxTokens": 8_000}
PROVIDER = {"baseUrl": chat.URL, "api": "openai-completions", "apiKey": "made-up"}


def shell(command=None, tokens=5_000):
    return chat.use("bash", tokens, command=command or f"seq 200; echo {uuid.uuid4().hex}")


def write(path, content="x = 1\n", tokens=5_000):
    return chat.use("write", tokens, path=path, content=content)


class Pi(chat.Chat):
    def __init__(self, box, version=None):
        super().__init__()
        self.box = box
        self.command = [clients.install("pi", version), "--model", "mock/m"]
        self.env = chat.client_env(box, PI_OFFLINE="1")
        self.configure("models.json", {"providers": {"mock": PROVIDER | {"models": [MODEL]}}})
        # By default it would keep all of so short a history, and have nothing to summarise.
        self.configure("settings.json", {"compaction": {"keepRecentTokens": 100}})
        self.configure("trust.json", {str(box.root): True})
        box.cli("install", "--host", "pi")
        box.commit()

    def configure(self, name, content):
        self.box.write(self.box.home / ".pi/agent" / name, json.dumps(content))

    def run(self, *replies, prompt="go", arguments=()):
        self.script(replies)
        command = [*self.command, *arguments, "-p", prompt]
        self.sent.output = self.mock.run(command, cwd=self.box.root, env=self.env)
        return self.sent

    def converse(self, replies, *steps):
        """In RPC mode. Each step is a command, and the type of row that ends the wait for it.

        A command may be a function of the row that ended the step before.
        """
        self.script(replies)
        command, pipe = [*self.command, "--mode", "rpc"], subprocess.PIPE
        options = {"cwd": self.box.root, "env": self.env, "text": True}
        with self.mock.client(command, stdin=pipe, stdout=pipe, **options) as process:
            watchdog = threading.Timer(120, process.kill)
            watchdog.start()
            try:
                row = {}
                for given, until in steps:
                    line = json.dumps(given(row) if callable(given) else given)
                    print(line, file=process.stdin, flush=True)
                    row = {}
                    while until not in (row.get("type"), row.get("command")):
                        self.sent.output += (line := process.stdout.readline())
                        row = json.loads(line)
            finally:
                watchdog.cancel()
        return self.sent
