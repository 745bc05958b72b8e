"""A temporary home and repository, and an agent that fires the installed hooks as a client does."""

import json
import os
import shlex
import subprocess
import sys
import time
import uuid
from pathlib import Path
from unittest import mock

from click.testing import CliRunner

from memory_harness import hosts
from memory_harness.cli.main import main
from memory_harness.dispatch import respond
from memory_harness.hosts import installer
from memory_harness.hosts.claude.adapter import EVENTS
from memory_harness.project.project import Project
from memory_harness.session import log_format
from tests.support import in_process

GITCONFIG = """[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
[protocol "file"]
allow = always
"""


def progress(next_step="Write the cart.", more=""):
    return f"# Progress\n\n## Goal\nShip the shop.\n\n## Next step\n{next_step}\n{more}"


def as_on_a_forge(box):
    box.sh("git rm -qf .gitattributes; git config --remove-section merge.memory-harness")
    box.commit()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)


class Sandbox:
    def __init__(self, folder, name="my shop's 商店", gitconfig="", path="", saved=None):
        """`saved` is where an earlier sandbox in this same folder was saved, to start from it."""
        self.folder = Path(folder).resolve()
        self.home = self.folder / "home"
        self.root = self.folder / name
        self.home.mkdir(exist_ok=True)
        self.root.mkdir()
        (self.home / ".gitconfig").write_text(GITCONFIG + gitconfig)
        self.env = {"HOME": str(self.home), "PATH": f"{path}/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.after_shell = ""
        self.starts = 0
        if saved:
            self._restore(saved)
        else:
            self.write("app.py", "print('shop')\n")
            self.sh("git init -q")
            self.commit()

    def save(self, place):
        self.sh("rm -f .git/hooks/*.sample")
        place.mkdir()
        subprocess.run(["cp", "-R", self.home, self.root, place], check=True)

    def _restore(self, place):
        subprocess.run(["cp", "-R", f"{place}/.", self.folder], check=True)
        # git's index and our cache of the settings know files by inode, and these are new.
        self.sh("git update-index --refresh")
        assert self.project.config

    def installed(self, *arguments):
        self.cli("install", *arguments)
        self.write("PROGRESS.md", progress())
        self.commit()
        return self

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_text()

    def configure(self, *lines):
        self.write(".agent-memory/config.toml", "\n".join(lines) + "\n")
        self.commit()

    def sh(self, command, cwd=None, **env):
        done = subprocess.run(
            command,
            shell=True,
            cwd=cwd or self.root,
            env=self.env | env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self):
        self.sh("git add -A && git commit -q --allow-empty -m work")

    def cli(self, *arguments, status=0, cwd=None, stdin=None, **env):
        """Run a command in this process, which is far quicker than starting one."""
        before = os.getcwd()
        os.chdir(cwd or self.root)
        try:
            with mock.patch.dict(os.environ, self.env | env, clear=True):
                result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
        finally:
            os.chdir(before)
        assert status in (None, result.exit_code), result.output
        return result.output

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options))

    def spawn(self, *arguments, **options):
        command = [sys.executable, "-I", "-m", "memory_harness", *arguments]
        return subprocess.Popen(command, **{"cwd": self.root, "env": self.env, **options})

    def agent(self, **options):
        return Agent(self, **options)

    @property
    def project(self):
        return Project(str(self.root))

    def stored(self, kind):
        paths = sorted((self.root / ".agent-memory/state/checkpoints").glob(f"*-{kind}.json"))
        return [json.loads(path.read_text()) for path in paths]

    def verdicts(self, event=None):
        rows = log_format.read_log(self.project.store)
        return [row.verdict for row in rows if event in (None, row.event)]


class Reply:
    def __init__(self, raw):
        self.raw = raw
        self.json = json.loads(raw) if raw.startswith("{") else {}
        specific = self.json.get("hookSpecificOutput", {})
        self.context = specific.get("additionalContext", "")
        self.decision = specific.get("permissionDecision") or self.json.get("decision", "")
        self.reason = specific.get("permissionDecisionReason") or self.json.get("reason", "")
        self.notice = self.json.get("systemMessage", "")


class Agent:
    """Sends what Claude Code sends, in the order that it does."""

    # Whether each hook is the installed executable. See `real_hooks` in conftest.py.
    real_hooks = True

    def __init__(self, box, model="claude-sonnet-4-6", window=200_000, pid=None, **env):
        self.box = box
        self.id = str(uuid.uuid4())
        self.cwd = box.root
        self.transcript = box.folder / f"{self.id}.jsonl"
        self.model, self.window = model, window
        self.mode = "acceptEdits"
        self.tokens = 20_000
        self.env = box.env | {"CLAUDE_PID": str(pid or os.getpid())} | env

    def send(self, hook, data, host="claude"):
        folder = self.cwd if self.cwd.exists() else self.box.folder
        if not self.real_hooks and in_process.can_run(hook, self.env):
            return in_process.run(hook, host, data, folder, self.env)
        done = subprocess.run(
            ["/bin/sh", "-c", installer.command(hook, host)],
            input=data,
            cwd=folder,
            env=self.env,
            capture_output=True,
            timeout=60,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    def fire(self, hook, **fields):
        payload = {
            "session_id": self.id,
            "transcript_path": str(self.transcript),
            "cwd": str(self.cwd),
            "hook_event_name": EVENTS[hook],
        }
        if hook in ("prompt", "pre-tool", "pre-call", "step", "stop"):
            payload["permission_mode"] = self.mode
        if hook in ("pre-tool", "step", "stop"):
            payload |= {"model": self.model, "context_window": {"context_window_size": self.window}}
        reply = Reply(self.send(hook, json.dumps(payload | fields).encode()))
        assert "was skipped. The details" not in reply.notice, self.fault_log()
        return reply

    def fault_log(self):
        return (self.box.home / ".local/share/memory-harness/faults.log").read_text()

    def start(self, source="startup", **fields):
        """The client runs both hooks at once. Here they take turns, in either order."""
        self.box.starts += 1
        hooks = ("session-start", "journal")[:: 1 if self.box.starts % 2 else -1]
        replies = {hook: self.fire(hook, source=source, **fields) for hook in hooks}
        replies["session-start"].journal = replies["journal"].context
        return replies["session-start"]

    def prompt(self, words="Do it.", **fields):
        return self.fire("prompt", prompt=words, **fields)

    def stop(self, message="Done.", **fields):
        return self.fire("stop", last_assistant_message=message, **fields)

    def compact(self, trigger="auto", **fields):
        return self.fire("pre-compact", trigger=trigger, **fields)

    def end(self, reason="other"):
        return self.fire("session-end", reason=reason)

    def note(self, row):
        with self.transcript.open("a") as file:
            file.write(json.dumps(row) + "\n")

    def call(self, name, given, tokens=None, subagent=False):
        call = {"tool_name": name, "tool_input": given, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
        if subagent:
            return call
        self.tokens = self.tokens if tokens is None else tokens
        usage = {"cache_read_input_tokens": self.tokens, "output_tokens": 0}
        content = [{"type": "tool_use", "id": call["tool_use_id"]}]
        self.note({"type": "assistant", "message": {"content": content, "usage": usage}})
        return call

    def step(self, name, given, result="ok", tokens=None, **fields):
        call = self.call(name, given, tokens, "agent_id" in fields)
        return self.fire("step", tool_calls=[call | {"tool_response": result}], **fields)

    def read(self, tokens=None, result="ok", **fields):
        given = {"file_path": str(self.cwd / "app.py"), "offset": uuid.uuid4().int % 10**9}
        return self.step("Read", given, result, tokens, **fields)

    def shell(self, command, tokens=None, **fields):
        output = self.box.sh(command, cwd=self.cwd)
        if self.box.after_shell:
            self.box.sh(self.box.after_shell)
        return self.step("Bash", {"command": command}, output, tokens, **fields)

    def before(self, command, **fields):
        """The reply to the hook before a command. The command is not run."""
        return self.before_tool("Bash", {"command": command}, **fields)

    def before_tool(self, name, given, **fields):
        return self.fire("pre-call", **self.call(name, given, subagent=True), **fields)

    def write(self, name, content=None, tokens=None, **fields):
        """Returns the gate's reply if it objected, and otherwise the step's."""
        path = self.cwd / name
        content = f"value = '{uuid.uuid4().hex}'\n" if content is None else content
        given = {"file_path": str(path), "content": content}
        call = self.call("Write", given, tokens, "agent_id" in fields)
        gate = self.fire("pre-tool", **call, **fields)
        if gate.decision == "deny":
            result = f"PreToolUse:Write hook error: {gate.reason}"
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
            result = "ok"
        step = self.fire("step", tool_calls=[call | {"tool_response": result}], **fields)
        gate.notice += step.notice
        return gate if gate.decision else step

    def checkpoint(self, next_step=None, more="", **options):
        words = next_step or f"Step {uuid.uuid4().hex}."
        return self.write("PROGRESS.md", progress(words, more), **options)

    def run(self, *arguments, status=0):
        """One of our commands, run in the agent's shell. Returns its output."""
        env = {"CLAUDE_CODE_SESSION_ID": self.id}
        output = self.box.cli(*arguments, status=status, cwd=self.cwd, **env)
        self.last = self.step(
            "Bash", {"command": shlex.join(["memory-harness", *arguments])}, output
        )
        return output

    def handoff(self, *more, **options):
        state = ("--done", uuid.uuid4().hex, "--next", "More.")
        return self.run("handoff", *state, "-m", "Work", *more, **options)

    def commit(self):
        return self.shell("git add -A && git commit -q --allow-empty -m work")


class QuickAgent(Agent):
    """Runs the hooks in this process even in CI: for long runs, and for tests that patch them."""

    def send(self, name, data, host="claude"):
        with mock.patch.dict(os.environ, self.env, clear=True):
            return respond.respond(hosts.load(host), name, data, 0)
