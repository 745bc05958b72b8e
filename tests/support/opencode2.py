"""The real OpenCode 2, driven against a scripted model. It reads version 1's settings."""

import uuid

from tests.support import chat, opencode

_API = """
import { existsSync, readFileSync, writeFileSync } from "node:fs"
const until = async (ready) => {
  while (!(await ready())) await new Promise((go) => setTimeout(go, 100))
}
const authorization = `Basic ${btoa("opencode:made-up")}`
async function api(method, path, fields) {
  const headers = { "content-type": "application/json", authorization }
  const body = JSON.stringify(fields)
  const answer = await fetch(`http://127.0.0.1:4096/api${path}`, { method, headers, body })
  if (!answer.ok) throw new Error(`${path}: ${answer.status} ${await answer.text()}`)
  return (await answer.json().catch(() => {}))?.data
}
const get = (path) => api("GET", path)
const post = (path, body = {}) => api("POST", path, body)
const begin = async (directory = process.cwd()) =>
  `/session/${(await post("/session", { location: { directory } })).id}`
const idle = (session) => post(`/experimental${session}/wait`)
async function say(session, text) {
  const { id } = await post(`${session}/prompt`, { text })
  await idle(session)
  return id
}
const LOG = ".agent-memory/state/events.jsonl"
const logged = (pattern) => readFileSync(LOG, "utf8").match(pattern)
async function first(path) {
  await until(async () => (await get(path)).length)
  return (await get(path))[0]
}
await until(() => get("/session").catch(() => {}))
"""


def shell(command=None, tokens=5_000, **more):
    return chat.use("shell", tokens, command=command or f"echo {uuid.uuid4().hex}", **more)


def write(path, content="x = 1\n", tokens=5_000):
    return chat.use("write", tokens, path=path, content=content)


def execute(code):
    return chat.use("execute", code=code)


def delegate(**more):
    return chat.use("subagent", description="Help", prompt=chat.SUBTASK, agent="general", **more)


class OpenCode2(opencode.OpenCode):
    package = "opencode2"

    def run(self, *replies, arguments=(), **options):
        """With a server of its own, which ends with it."""
        return super().run(*replies, arguments=("--standalone", *arguments), **options)

    def with_service(self, replies, line, subagent=()):
        """Run a shell line, in which `$0` is the client, beside its background server.

        The client would start that server detached, and it would outlive the test.
        """
        self.script(replies, subagent)
        service = '(cd && exec "$0" serve --service >/dev/null 2>&1) &'
        wait = 'until "$0" service status | grep -q http; do sleep 0.2; done;'
        command = ["sh", "-ec", f"{service} {wait} {line}", self.program]
        self.sent.output = self.mock.run(command, cwd=self.box.root, env=self.env)
        return self.sent

    def serve(self, replies, program, subagent=()):
        """Drive a server with a Node program. Like the background one, it is in no project."""
        self.script(replies, subagent)
        server = '(cd && exec "$0" serve --port 4096 >/dev/null 2>&1)'
        line = f'{server} & exec node --input-type=module -e "$1"'
        command = ["sh", "-c", line, self.program, _API + program]
        env = self.env | {"OPENCODE_PASSWORD": "made-up"}
        self.sent.output = self.mock.run(command, cwd=self.box.root, env=env)
        return self.sent
