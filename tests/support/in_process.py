"""Running a hook in the test's own process, at a tenth of the cost of starting Python for it."""

import contextlib
import json
import os
import re
import threading
from pathlib import Path
from unittest import mock

from memory_harness import hosts
from memory_harness.dispatch import respond
from memory_harness.hosts import executables, installer
from memory_harness.setup import rehearsal

_SCRIPTS = executables.expected()
_fire_installed = rehearsal.fire


def can_run(hook, env):
    """Whether the installed hook would do nothing but call the package that this process has."""
    if threading.current_thread() is not threading.main_thread():
        return False  # Threads share their environment, their locks and the alarm.
    if "MEMORY_HARNESS" in env:
        return False  # The shell script reads this switch.
    home = env.get("HOME", "")
    return _is_intact(home, f"hooks/{hook}") and _is_intact(home, "hooks/run.sh")


def _is_intact(home, name):
    script = Path(home, ".local/share/memory-harness", name)
    return os.access(script, os.X_OK) and script.read_bytes() == _SCRIPTS.get(name)


def run(hook, host, payload, folder, env):
    with contextlib.chdir(folder), mock.patch.dict(os.environ, env, clear=True):
        return respond.respond(hosts.load(host), hook, payload, os.getpid())


def fire(command, payload, folder, home):
    """Stands in for `rehearsal.fire`, with which `doctor` tries every hook of every host."""
    env = {"HOME": home, "PATH": "/usr/bin:/bin"}
    named = re.search(r'/hooks/([\w-]+)".* exec "\$h" (\w+)', command)
    if named:
        hook, host = named.groups()
        if command == installer.command(hook, host) and can_run(hook, env):
            return run(hook, host, json.dumps(payload).encode(), folder, env).strip()
    return _fire_installed(command, payload, folder, home)
