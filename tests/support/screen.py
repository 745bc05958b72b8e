"""The real Claude Code client's interactive screen, in a tmux server of its own."""

import contextlib
import re
import shlex
import shutil
import subprocess
import tempfile
import time

from tests.support.clients import require
from tests.support.sandbox import wait_until


class Screen:
    def __init__(self, claude, folder):
        self.claude = claude
        self.tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/socket"]

    def run(self, *arguments):
        command = [*self.tmux, "-N", *arguments]
        return subprocess.run(command, env=self.claude.env(), capture_output=True, text=True)

    def text(self):
        return " ".join(self.run("capture-pane", "-p", "-S", "-500").stdout.split())

    def wait_for(self, pattern):
        try:
            wait_until(lambda: re.search(pattern, self.text()))
        except AssertionError:
            raise AssertionError(f"never saw {pattern!r} in: {self.text()[-3000:]}") from None

    def press(self, *keys):
        """Each is a key's name or some text."""
        for key in keys:
            time.sleep(0.5)  # Keys that come at once are taken for a paste.
            self.run("send-keys", key)

    def enter(self, words, expected):
        self.press(words, "Enter")
        self.wait_for(re.escape(expected))


@contextlib.contextmanager
def on_screen(claude, options):
    require(shutil.which("tmux"), "needs tmux")
    root = claude.box.root
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        screen = Screen(claude, folder)
        server = [*screen.tmux, "-D"]
        with claude.mock.client(server, cwd=root, env=claude.env(), stdin=subprocess.DEVNULL):
            start = ("new-session", "-d", "-x", "120", "-y", "110", "-c", str(root))
            command = f"{shlex.quote(claude.program)} --model claude-sonnet-4-6 {options}"
            wait_until(lambda: screen.run(*start, command).returncode == 0)
            try:
                screen.wait_for("❯")
                yield screen
            finally:
                screen.run("kill-server")  # The server started above.
