"""Asking a program for its version."""

from __future__ import annotations

import os
import re

from memory_harness.errors import Fault
from memory_harness.system import programs

Version = tuple[int, ...]

SECONDS = 15.0  # Gemini CLI takes several to start.
_MOST_BYTES = 100_000
# Not the tail of a longer word, such as the "v20.1.0" of a warning about Node.
_NUMBER = re.compile(rb"(?<![\w.])\d{1,9}\.\d{1,9}\.\d{1,9}")


def shown(version: Version) -> str:
    return ".".join(map(str, version))


def version_of(program: str) -> Version:
    """The version that `program --version` prints. If there is none, a Fault says why."""
    try:
        status, output, _ = programs.run(
            [program, "--version"], dict(os.environ), SECONDS, _MOST_BYTES
        )
        if not status and (found := _NUMBER.search(output)):
            return tuple(map(int, found[0].split(b".")))
        trouble = f"exited with status {status}" if status else "printed no version"
    except TimeoutError:
        trouble = f"gave no answer in {SECONDS:.0f} s"
    except OverflowError:
        trouble = "printed no version"
    except OSError as error:
        trouble = f"cannot be run ({error.strerror})"
    raise Fault(f"`{program} --version` {trouble}")
