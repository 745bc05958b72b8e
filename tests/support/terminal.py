"""The interactive screen of a client other than Claude Code, in a tmux server of its own."""

import contextlib
import shlex
import shutil
import subprocess
import tempfile
from types import SimpleNamespace

from tests.support.clients import require
from tests.support.sandbox import wait_until
from tests.support.screen import Screen


@contextlib.contextmanager
def in_terminal(client, mock, arguments, ready):
    """`ready` is a pattern that the screen shows once the client takes a prompt."""
    require(shutil.which("tmux"), "needs tmux")
    root = client.box.root
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        screen = Screen(SimpleNamespace(env=lambda: client.env), folder)
        with mock.client([*screen.tmux, "-D"], cwd=root, env=client.env, stdin=subprocess.DEVNULL):
            start = ("new-session", "-d", "-x", "120", "-y", "70", "-c", str(root))
            command = shlex.join([client.program, *arguments])
            wait_until(lambda: screen.run(*start, command).returncode == 0)
            try:
                screen.wait_for(ready)
                yield screen
            finally:
                screen.run("kill-server")  # The server started above.
