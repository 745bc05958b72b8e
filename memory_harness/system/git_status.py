"""Reading the records of `git status --porcelain=v2`."""

from __future__ import annotations

from memory_harness.system import platform

_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


class Status:
    """What git says of the work tree. Paths are relative to the project, which is at `prefix`."""

    def __init__(self, records: list[str], root: str, prefix: str) -> None:
        self.head = ""  # Empty before the first commit.
        self.branch = ""  # Empty if detached.
        self.diverged = False  # It is ahead of its upstream, or behind it.
        self.dirty: list[str] = []
        self.untracked: list[str] = []
        self.staged: list[str] = []
        self.staged_otherwise: list[str] = []  # The index has neither HEAD's nor the disk's.
        self.added: list[str] = []  # In the index, and not in HEAD.
        self.unlisted: list[str] = []  # In HEAD, and not in the index.
        self.unmerged: list[str] = []
        self.ignored: list[str] = []  # Files, but not those in a folder that is ignored whole.
        self.ignored_folders: list[str] = []  # Each ends with a slash.
        for record in records:
            if record.startswith("# "):
                self._read_header(record)
            elif record.startswith("! "):
                kind = self.ignored_folders if record.endswith("/") else self.ignored
                kind.append(record[2 + len(prefix) :])
            elif record[:1] in _FIELDS_BEFORE_PATH:
                self._read_change(record, root, prefix)
        self.dirty = list(dict.fromkeys(self.dirty))  # A file may be both removed and untracked.

    def _read_header(self, record: str) -> None:
        name, _, value = record[2:].partition(" ")
        if name == "branch.oid":
            self.head = value.replace("(initial)", "")
        elif name == "branch.head":
            self.branch = value.replace("(detached)", "")
        elif name == "branch.ab":
            self.diverged = "?" in value

    def _read_change(self, record: str, root: str, prefix: str) -> None:
        kind, *fields, name = record.split(" ", _FIELDS_BEFORE_PATH[record[0]])
        path = name[len(prefix) :].rstrip("/")
        if kind == "?" and platform.is_placeholder(f"{root}/{path}"):
            return
        self.dirty.append(path)
        if kind == "?":
            self.untracked.append(path)
        elif kind == "u":
            self.unmerged.append(path)
        else:
            # A letter for each of the two, or a dot if there is no change there.
            in_index = fields[0][0]
            on_disk = fields[0][1]
            if in_index != ".":
                self.staged.append(path)
            if in_index != "." and on_disk != ".":
                self.staged_otherwise.append(path)
            if in_index == "D":
                self.unlisted.append(path)
            if "A" in (in_index, on_disk):
                self.added.append(path)
