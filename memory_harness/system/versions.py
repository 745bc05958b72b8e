"""Asking a program for its version."""

from __future__ import annotations

import os
import re

from memory_harness.errors import Fault
from memory_harness.system import programs

Version = tuple[int, ...]

SECONDS = 15.0  # Gemini CLI takes several to start.
_MOST_BYTES = 100_000
_NUMBER = r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})"


def shown(version: Version) -> str:
    return ".".join(map(str, version))


def read(words: str, program: str = "") -> Version | None:
    """The first version in the words, if there is one.

    With a `v` it counts only at the start of a line or after the program's name, because a warning
    about "Node v20.1.0" may come first.
    """
    found = re.search(rf"(?im)(?:^v|(?<!\S){re.escape(program)} v|(?<![\w.])){_NUMBER}", words)
    return tuple(map(int, found.groups())) if found else None


def version_of(program: str) -> Version:
    """The version that `program --version` prints. If there is none, a Fault says why."""
    try:
        status, output, _ = programs.run(
            [program, "--version"], dict(os.environ), SECONDS, _MOST_BYTES
        )
        version = read(output.decode("utf-8", "replace"), os.path.basename(program))
        if version and not status:
            return version
        trouble = f"exited with status {status}" if status else "printed no version"
    except TimeoutError:
        trouble = f"gave no answer in {SECONDS:.0f} s"
    except OverflowError:
        trouble = "printed no version"
    except OSError as error:
        trouble = f"cannot be run ({error.strerror})"
    raise Fault(f"`{program} --version` {trouble}")
