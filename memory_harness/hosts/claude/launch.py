"""How this run of Claude Code was launched: its flags, its variables and its hooks."""

from __future__ import annotations

import os

from memory_harness.calls import shell
from memory_harness.hosts import flags
from memory_harness.hosts.claude.window import TRUE_WORDS


def caps_turns(pid: int) -> bool:
    if os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1":
        return False  # The cap applies in print mode only.
    has_flag = flags.is_given(flags.arguments_of(pid), "--max-turns")
    return has_flag or bool(os.environ.get("CLAUDE_CODE_MAX_TURNS"))


def saves_session(pid: int) -> bool:
    if os.environ.get("CLAUDE_CODE_SKIP_PROMPT_HISTORY", "").lower() in TRUE_WORDS:
        return False
    return "--no-session-persistence" not in flags.arguments_of(pid)


def add_to_path(folder: str) -> bool:
    """The agent's shell runs a script, which the client names to the hooks of a start."""
    script = os.environ.get("CLAUDE_ENV_FILE")
    if not script:
        return False
    line = os.fsencode(f'export PATH="$PATH":{shell.quoted(folder)}\n')
    with open(script, "ab+") as file:
        file.seek(0)
        if line not in file.read():
            file.write(b"\n" + line)
    return True
