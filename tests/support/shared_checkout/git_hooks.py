"""The repository's own hooks, and ways to stop a handoff in its tracks."""

import contextlib
import os
import shlex
import shutil
import signal
import time

import psutil

from tests.support.shared_checkout.checkout import VERSION
from tests.support.shared_checkout.client import PATIENCE_SECONDS
from tests.support.shared_checkout.ledger import GIT_HOOK

FORMAT = "sed -i 's/_[0-9]*$/&;/'"
PRE_COMMIT = {
    "none": "",
    "rewrites": f"""git diff --cached --name-only --diff-filter=d -- '*.txt' |
        while read -r file; do
            if [ -f "$file" ]; then {FORMAT} "$file" && git add -- "$file"; fi
        done""",
    "bumps": f"""echo >> ../bumps
        echo "{GIT_HOOK}_$(($(wc -l < ../bumps)))" >> {VERSION}
        git add {VERSION}""",
    "adds all": "git add -u",
    "fails": "echo 'The linter objects.' >&2; exit 1",
}
PLACES = ("pre-commit", "post-commit", "any git call", "a git call that writes")
_WRITERS = "add commit commit-tree read-tree reset restore rm update-index update-ref".split()


def install(checkout, kind):
    file = checkout.root / ".git/hooks/pre-commit"
    file.unlink(missing_ok=True)
    if PRE_COMMIT[kind]:
        checkout.write_program(file, PRE_COMMIT[kind])


def remove_stale_locks(checkout):
    """A git that is killed leaves its lock, and the next one tells a person to remove it."""
    folder = checkout.root / ".git"
    locks = [*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")]
    for lock in locks:
        lock.unlink()
    return bool(locks)


class Pause:
    """Holds a handoff at one place until it is released, so that nothing hangs on timing."""

    def __init__(self, checkout, place, nth):
        self.folder = checkout.folder / "pause"
        self.flag = self.folder / "waiting"
        self.env = {}
        (self.folder / "armed").mkdir(parents=True)
        here = shlex.quote(str(self.folder))
        wait = f"""if rmdir {here}/armed 2>/dev/null; then
            : > {here}/waiting
            while [ -e {here}/waiting ]; do sleep 0.01; done
        fi"""
        if place in ("pre-commit", "post-commit"):
            self.program = checkout.root / ".git/hooks" / place
            checkout.write_program(self.program, wait)
            return
        counted = "*" if place == "any git call" else "|".join(f"*' {w} '*" for w in _WRITERS)
        real = shlex.quote(shutil.which("git", path=checkout.env["PATH"]))
        script = f"""case " $* " in {counted})
            echo >> {here}/calls
            if [ $(wc -l < {here}/calls) -ge {nth} ]; then {wait}; fi
        esac
        exec {real} "$@" """
        self.program = self.folder / "git"
        checkout.write_program(self.program, script)
        self.env = {"PATH": f"{self.folder}:{checkout.env['PATH']}"}

    def is_reached(self, client):
        """Waits until the handoff is held, or has ended without coming to the place."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.flag.exists():
            if client.has_ended(0.003) or time.monotonic() > deadline:
                return False
        return True

    def release(self):
        self.flag.unlink()

    def kill(self, pid, *, group):
        """Returns once all that outlives the handoff has run to its end."""
        family = psutil.Process(pid).children(recursive=True)
        if group:
            os.killpg(pid, signal.SIGKILL)
        else:
            os.kill(pid, signal.SIGKILL)
        self.release()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while any(map(_is_running, family)):
            if time.monotonic() > deadline:
                raise TimeoutError("What a killed handoff started never ends.")
            time.sleep(0.003)

    def remove(self):
        self.program.unlink()
        shutil.rmtree(self.folder)


def _is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
