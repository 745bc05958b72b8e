"""git's own three-way merge, and how a conflict is represented and shown."""

from __future__ import annotations

import difflib
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from memory_harness.system import git


@dataclass(frozen=True)
class Merged:
    """A file with every conflict settled our way, and with every conflict settled their way."""

    ours: str
    theirs: str
    lost: list[str] = field(default_factory=list)  # What gave way without a conflict.

    @property
    def is_clean(self) -> bool:
        return self.ours == self.theirs

    def with_markers(self, size: int) -> str:
        ours = lines_of(self.ours)
        theirs = lines_of(self.theirs)
        changes = difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
        lines = []
        for change, our_start, our_end, their_start, their_end in changes:
            if change == "equal":
                lines += ours[our_start:our_end]
            else:
                lines += [f"{'<' * size} ours", *ours[our_start:our_end], "=" * size]
                lines += [*theirs[their_start:their_end], f"{'>' * size} theirs"]
        return joined(lines)


def lines_of(content: str) -> list[str]:
    """Unlike `str.splitlines`, this cuts at newlines only."""
    return content.removesuffix("\n").split("\n") if content else []


def joined(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def bytes_by_git(base: bytes, ours: bytes, theirs: bytes, *options: str) -> bytes | None:
    """None if git finds a conflict, or takes the data for binary."""
    with tempfile.TemporaryDirectory() as folder:
        versions = {"ours": ours, "base": base, "theirs": theirs}
        for name, data in versions.items():
            Path(folder, name).write_bytes(data)
        command = [git.program(), "merge-file", "--stdout", *options, *versions]
        done = subprocess.run(command, cwd=folder, env=git.environment(), capture_output=True)
    return done.stdout if done.returncode == 0 else None


def by_git(base: str, ours: str, theirs: str, *options: str) -> str | None:
    merged = bytes_by_git(base.encode(), ours.encode(), theirs.encode(), *options)
    return None if merged is None else merged.decode()


def with_gits_conflicts(base: str, ours: str, theirs: str) -> Merged:
    our_way = by_git(base, ours, theirs, "--ours")
    their_way = by_git(base, ours, theirs, "--theirs")
    if our_way is None or their_way is None:
        return Merged(ours, theirs)
    return Merged(our_way, their_way)
