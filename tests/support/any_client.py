"""The real clients behind one interface, for a test that is the same on all of them.

`shell`, `write`, `tracker` and `delegate` each give a reply for the scripted model. `run` returns
a `clients.Sent`, and `to_subagent` then holds what a subagent was sent.
"""

import json
import re
import sys

from tests.support import (
    chat,
    claude,
    clients,
    codex,
    copilot,
    gemini,
    opencode,
    opencode2,
    pi,
    qwen,
    tracker_server,
)

SERVER = "my-bug_tracker"  # It holds each separator that a host puts after it.


class Driver:
    delegate = None  # For a client without subagents.

    def __init__(self, box):
        self.box = box
        self.tracker_calls = box.folder / "tracker-calls"
        arguments = ["-I", "-S", tracker_server.__file__, str(self.tracker_calls)]
        self.server = {"command": sys.executable, "args": arguments}
        self.set_up()

    def await_subagent(self):
        """The replies that wait for it, where `delegate` does not."""
        return []

    def write_settings(self, name, settings):
        self.box.write(self.box.home / name, json.dumps(settings))

    def install(self, host):
        self.box.cli("install", "--host", host)
        self.box.commit()


class Claude(Driver):
    shell = staticmethod(claude.bash)
    delegate = staticmethod(claude.delegate)

    def set_up(self):
        self.client = claude.Claude(self.box)

    def write(self, name):
        return claude.write(self.box.root / name)

    def tracker(self, tool):
        return claude.use(f"mcp__{SERVER}__{tool}", {"title": "A bug"})

    def run(self, *replies, subagent=(), again=False):
        servers = json.dumps({"mcpServers": {SERVER: self.server}})
        run = self.client.run(
            claude.script(*replies, subagent=subagent),
            "go",
            tools=f"{claude.TOOLS},mcp__{SERVER}",
            arguments=["--mcp-config", servers, *["--continue"] * again],
        )
        sent, self.to_subagent = clients.Sent(), clients.Sent()
        for request in run.requests:
            if thread := {"main": sent, "subagent": self.to_subagent}.get(request.kind):
                thread.add(request.text, request.new)
        shown = [event for event in run.events if event.get("subtype") == "informational"]
        sent.output = json.dumps(shown, ensure_ascii=False)
        return sent


class Codex(Driver):
    shell = staticmethod(codex.shell)
    write = staticmethod(codex.write)

    def set_up(self):
        self.client = codex.Codex(self.box)
        server = self.server | {"default_tools_approval_mode": "approve", "required": True}
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in server.items()]
        with self.client.config.open("a") as config:
            config.writelines([f"[mcp_servers.{SERVER}]\n", *lines])

    def tracker(self, tool):
        return codex.use(tool, namespace=f"mcp__{SERVER.replace('-', '_')}", title="A bug")

    def delegate(self):
        return codex.use("spawn_agent", namespace="multi_agent_v1", message=chat.SUBTASK)

    def await_subagent(self):
        def reply(spawned):
            agent = re.search(r"agent_id\W+([\w-]+)", spawned)[1]
            return codex.use("wait_agent", namespace="multi_agent_v1", targets=[agent])

        return [reply]

    def run(self, *replies, subagent=(), again=False):
        arguments = ["resume", "--last"] * again
        sent = self.client.run(*replies, subagent=subagent, arguments=arguments)
        self.to_subagent = self.client.to_subagent
        return sent


class Gemini(Driver):
    shell = staticmethod(gemini.shell)
    write = staticmethod(gemini.write)

    def set_up(self):
        self.client = gemini.Gemini(self.box)
        servers = {"mcpServers": {SERVER: self.server}}
        self.write_settings(".gemini/settings.json", gemini.SETTINGS | servers)

    def tracker(self, tool):
        return gemini.use(f"mcp_{SERVER}_{tool}", title="A bug")

    def delegate(self):
        return gemini.use("invoke_agent", agent_name="generalist", prompt=chat.SUBTASK)

    def run(self, *replies, subagent=(), again=False):
        arguments = ["--resume", "latest"] * again
        sent = self.client.run(*replies, subagent=subagent, arguments=arguments)
        self.to_subagent = self.client.to_subagent
        return sent


class Pi(Driver):
    shell = staticmethod(pi.shell)
    write = staticmethod(pi.write)

    def set_up(self):
        self.client = pi.Pi(self.box)
        self.client.configure("mcp.json", {"mcpServers": {SERVER: self.server}})

    def tracker(self, tool):
        """By default the model reaches such a tool from a script."""
        name = f"mcp__{SERVER.replace('-', '_')}__{tool}"
        return chat.use("codemode", code=f'return await tools.{name}({{title: "A bug"}})')

    def run(self, *replies, subagent=(), again=False):
        return self.client.run(*replies, arguments=["--continue"] * again)


class Qwen(Driver):
    shell = staticmethod(qwen.shell)
    delegate = staticmethod(qwen.delegate)

    def set_up(self):
        self.client = qwen.Qwen(self.box)
        self.client.configure(mcpServers={SERVER: self.server})
        self.install("qwen")

    def write(self, name):
        return self.client.write(name)

    def tracker(self, tool):
        return chat.use(f"mcp__{SERVER}__{tool}", title="A bug")

    def run(self, *replies, subagent=(), again=False):
        sent = self.client.run(*replies, subagent=subagent, arguments=["--continue"] * again)
        self.to_subagent = self.client.model.to_subagent
        return sent


class Copilot(Driver):
    shell = staticmethod(copilot.shell)
    delegate = staticmethod(copilot.delegate)

    def set_up(self):
        self.client = copilot.Copilot(self.box)
        servers = {SERVER: self.server | {"type": "local", "tools": ["*"]}}
        self.write_settings(".copilot/mcp-config.json", {"mcpServers": servers})
        self.install("copilot")

    def write(self, name):
        return copilot.write(str(self.box.root / name))

    def tracker(self, tool):
        return chat.use(f"{SERVER}-{tool}", title="A bug")

    def run(self, *replies, subagent=(), again=False):
        sent = self.client.run(*replies, subagent=subagent, arguments=["--continue"] * again)
        self.to_subagent = self.client.model.to_subagent
        return sent


class OpenCode(Driver):
    program = opencode.OpenCode
    shell = staticmethod(opencode.shell)
    write = staticmethod(opencode.write)

    def set_up(self):
        self.client = self.program(self.box)
        command = [self.server["command"], *self.server["args"]]
        self.client.configure(mcp={SERVER: {"type": "local", "command": command}})

    def tracker(self, tool):
        return chat.use(f"{SERVER}_{tool}", title="A bug")

    def delegate(self):
        return chat.use("task", description="Help", prompt=chat.SUBTASK, subagent_type="general")

    def run(self, *replies, subagent=(), again=False):
        sent = self.client.run(*replies, subagent=subagent, arguments=["--continue"] * again)
        self.to_subagent = self.client.to_subagent
        return sent


class OpenCode2(OpenCode):
    program = opencode2.OpenCode2
    shell = staticmethod(opencode2.shell)
    write = staticmethod(opencode2.write)
    delegate = staticmethod(opencode2.delegate)

    def tracker(self, tool):
        return opencode2.execute(f'return await tools["{SERVER}"].{tool}({{ title: "A bug" }})')


DRIVERS = {driver.__name__.lower(): driver for driver in (*Driver.__subclasses__(), OpenCode2)}
