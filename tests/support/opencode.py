"""The real OpenCode, driven against a scripted model."""

import json
import uuid

from tests.support import chat, clients

MODEL = {"limit": {"context": 100_000, "output": 8_000}}  # It compacts from 92,000.
PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": chat.URL, "apiKey": "made-up"},
    "models": {"m": MODEL, "gpt-5.5": MODEL},
}
SETTINGS = {"provider": {"mock": PROVIDER}, "model": "mock/m", "autoupdate": False}
_API = """
import { existsSync } from "node:fs"
const server = "http://127.0.0.1:4096"
const until = async (ready) => {
  while (!(await ready())) await new Promise((go) => setTimeout(go, 100))
}
const get = (path, options) => fetch(server + path, options)
async function post(path, body = {}) {
  const headers = { "content-type": "application/json" }
  const answer = await fetch(server + path, { method: "POST", headers, body: JSON.stringify(body) })
  if (!answer.ok) throw new Error(await answer.text())
  return answer.json().catch(() => {})
}
const words = (text) => ({ parts: [{ type: "text", text }] })
await until(() => get("/global/health", { signal: AbortSignal.timeout(3000) }).catch(() => {}))
"""


def shell(command=None, tokens=5_000):
    command = command or f"echo {uuid.uuid4().hex}"
    return chat.use("bash", tokens, command=command, description="Run it")


def write(path, content="x = 1\n", tokens=5_000):
    return chat.use("write", tokens, filePath=path, content=content)


class OpenCode(chat.Chat):
    package = "opencode"

    def __init__(self, box):
        super().__init__()
        self.box = box
        self.program = clients.install(self.package)
        self.env = clients.client_env(
            box,
            OPENCODE_DISABLE_MODELS_FETCH="1",
            OPENCODE_DISABLE_DEFAULT_PLUGINS="1",
            npm_config_offline="true",  # It tries an install at each start.
        )
        self.configure()
        box.cli("install", "--host", "opencode")
        box.commit()

    def configure(self, **more):
        self.box.write(
            self.box.home / ".config/opencode/opencode.json", json.dumps(SETTINGS | more)
        )

    def run(self, *replies, prompt="go", arguments=(), subagent=(), cwd=None):
        self.script(replies, subagent)
        command = [self.program, "run", *arguments, prompt]
        self.sent.output = self.mock.run(command, cwd=cwd or self.box.root, env=self.env)
        return self.sent

    def serve(self, replies, program, subagent=()):
        """Drive the server, which the terminal interface also talks to, with a Node program."""
        self.script(replies, subagent)
        line = '"$0" serve --port 4096 >/dev/null 2>&1 & exec node --input-type=module -e "$1"'
        command = ["sh", "-c", line, self.program, _API + program]
        self.mock.run(command, cwd=self.box.root, env=self.env)
        return self.sent
