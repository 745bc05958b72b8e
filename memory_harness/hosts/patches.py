"""The `apply_patch` tool, which Codex, Copilot CLI and OpenCode give to OpenAI's models."""

from __future__ import annotations

import os

from memory_harness.events import Call
from memory_harness.hosts.common import usable_path
from memory_harness.system import platform

_PATH_LINES = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def edits(patch: str, cwd: str, *, expands_home: bool = False) -> list[Call]:
    """One edit for each file in the patch. The tool's arguments name the files nowhere else."""
    sections: list[tuple[Call, list[str]]] = []
    for line in patch.split("\n"):
        # Clients trim a header's line, and some its path. In a hunk, a leading space marks context.
        header = line.strip()
        if header.startswith(_PATH_LINES):
            if not (sections and header.startswith("*** Move")):
                sections.append((Call("edit"), []))
            call, _ = sections[-1]
            path = usable_path(header.partition(":")[2].strip())
            call.paths.append(os.path.join(cwd, platform.expand(path) if expands_home else path))
        elif sections:
            _, lines = sections[-1]
            lines.append(line)
    for call, lines in sections:
        call.tools = ["apply_patch"]
        call.added = "\n".join(line[1:] for line in lines if line.startswith("+"))
        call.removed = "\n".join(line[1:] for line in lines if line.startswith("-"))
    return [call for call, _ in sections]
