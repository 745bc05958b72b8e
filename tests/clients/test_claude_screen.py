"""A working day in the client's interactive screen: what the user sees."""

import shlex
import shutil
import subprocess
import tempfile
import time

from tests.support.claude import bash, checkpoint, commit, say, script, write
from tests.support.clients import require
from tests.support.sandbox import wait_until


def test_a_session_on_screen(box, claude):
    require(shutil.which("tmux"), "needs tmux")
    box.cli("install", "--statusline")
    box.commit()
    claude.policy = script(
        *(
            write(box.root / "cart.py"),
            say("Wrote the cart."),
            checkpoint(),
            commit(),
            say("Tidy."),
        ),
        *(write(box.root / f"f{n}.py", tokens=125_000) for n in range(10)),
        *(say(f"Enough {n}.", tokens=130_000) for n in range(4)),
        bash("memory-harness status"),
        say("Here it is."),
    )
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/socket"]

        def run(*arguments):
            return subprocess.run(
                [*tmux, "-N", *arguments], env=claude.env(), capture_output=True, text=True
            )

        def screen():
            return " ".join(run("capture-pane", "-p", "-S", "-500").stdout.split())

        def enter(words, expected):
            run("send-keys", "-l", words)
            time.sleep(0.5)  # Keys that come at once are taken for a paste.
            run("send-keys", "Enter")
            try:
                wait_until(lambda: expected in screen())
            finally:
                print(run("capture-pane", "-p").stdout.strip())

        with claude.mock.client(
            [*tmux, "-D"], cwd=box.root, env=claude.env(), stdin=subprocess.DEVNULL
        ):
            options = "--model claude-sonnet-4-6 --permission-mode acceptEdits --allowedTools Bash"
            start = ("new-session", "-d", "-x", "120", "-y", "110", "-c", str(box.root))
            wait_until(
                lambda: run(*start, f"{shlex.quote(claude.program)} {options}").returncode == 0
            )
            try:
                wait_until(lambda: "ctx 0% · checkpoint fresh" in screen())
                enter("Write the cart", "Tidy.")
                assert "before you stop" in screen() and "problem" not in screen()
                enter("More", "let the agent stop after 3 reminders")
                wait_until(lambda: "ctx 65% · checkpoint stale" in screen())
                enter("/compact", "repeat the command now")
                enter("/compact", "compacted before PROGRESS.md was updated")
                enter("Where are we?", "Here it is.")
            finally:
                run("kill-server")  # The server started above.
    assert "OUT OF DATE" in claude.requests[-1].text
