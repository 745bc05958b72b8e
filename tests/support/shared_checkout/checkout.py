"""The repository that everyone shares, and what is in its HEAD, index and tree."""

import functools
import hashlib
import re
import subprocess
from dataclasses import dataclass, replace

from tests.support.sandbox import GITCONFIG

FOLDERS = ("src", "docs")
FIRST_FILES = ("src/cart.txt", "src/tax.txt", "src/pay.txt", "docs/faq.txt", "docs/guide.txt")
# No name is part of another, so a search of a message for one cannot find another.
SOURCES = (*FIRST_FILES, "src/coupon.txt", "src/stock.txt", "src/ship.txt", "docs/read me.txt")
GENERATED = "gen/table.txt"
PRIVATE = "local.env"
DIARY = "diary.txt"
VERSION = "VERSION"
IGNORE = ".gitignore"
PATHS = (*SOURCES, GENERATED, PRIVATE, DIARY, VERSION, IGNORE)

_LINE = re.compile(r"\b[a-z]+\d*_\d+\b")
_MARKER = re.compile(r"^(?:<{7}|={7}|>{7}).*\n", re.MULTILINE)


@functools.lru_cache(maxsize=4096)
def lines(text):
    """The lines of a file, each by its unique word, which no formatter changes."""
    return frozenset(_LINE.findall(text or ""))


def markers(text):
    return len(_MARKER.findall(text or ""))


def without_markers(text):
    return _MARKER.sub("", text)


def differing(one, other):
    return {path for path in one.keys() | other.keys() if one.get(path) != other.get(path)}


@dataclass(frozen=True)
class Snapshot:
    """`head`, `index` and `tree` give a path's text. For the product's files it is a blob's id."""

    refs: dict
    branch: str
    head: dict
    index: dict
    tree: dict
    unmerged: frozenset
    merging: bool

    @property
    def commit(self):
        return self.refs["HEAD"]

    @property
    def staged(self):
        return differing(self.head, self.index)

    @property
    def conflicted(self):
        return self.merging or bool(self.unmerged)

    def is_clean(self, path):
        return self.head.get(path) == self.index.get(path) == self.tree.get(path)


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        self.root = folder / "shop"
        self.home = folder / "home"
        self.root.mkdir()
        self.home.mkdir(exist_ok=True)
        (self.home / ".gitconfig").write_text(GITCONFIG + "[maintenance]\nauto = false\n")
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{folder}/tools:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self._blobs = {}
        self._commits = {}
        self._ignored = {}

    def sh(self, command):
        """Returns the exit status and the output. A move may well fail, as a person's does."""
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return done.returncode, done.stdout

    def git(self, *arguments):
        command = ["git", *arguments]
        return subprocess.check_output(command, cwd=self.root, env=self.env, text=True)

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def write_program(self, file, script):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)

    def look(self):
        tree = self._read_tree()
        refs = {}
        for row in self.git("show-ref", "--head").splitlines():
            commit, name = row.split()
            refs[name] = commit
        index = {}
        unmerged = set()
        for mode_blob_stage, path in self._entries("ls-files", "-z", "--stage"):
            index[path] = self._text(path, mode_blob_stage[1])
            if mode_blob_stage[2] != "0":
                unmerged.add(path)
        return Snapshot(
            refs=refs,
            branch=(self.root / ".git/HEAD").read_text().split()[-1],
            head=self.files_of(refs["HEAD"]),
            index=index,
            tree=tree,
            unmerged=frozenset(unmerged),
            merging=(self.root / ".git/MERGE_HEAD").exists(),
        )

    def look_at_tree(self, last):
        """Quicker than `look`, for when git has not run since `last`."""
        return replace(last, tree=self._read_tree())

    def files_of(self, commit):
        if commit not in self._commits:
            entries = self._entries("ls-tree", "-rz", commit)
            self._commits[commit] = {path: self._text(path, about[2]) for about, path in entries}
        return self._commits[commit]

    def ignored(self, now):
        """The files in the tree that git ignores."""
        untracked = frozenset(now.tree.keys() - now.index.keys())
        key = (untracked, now.tree.get(IGNORE))
        if key not in self._ignored:
            listed = self.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
            self._ignored[key] = untracked & set(listed.split("\0"))
        return self._ignored[key]

    def _entries(self, *arguments):
        for row in self.git(*arguments).split("\0")[:-1]:
            about, path = row.split("\t")
            yield about.split(), path

    def _text(self, path, blob):
        if path not in PATHS:
            return blob
        if blob not in self._blobs:
            self._blobs[blob] = self.git("cat-file", "blob", blob)
        return self._blobs[blob]

    def _read_tree(self):
        tree = {}
        for path in PATHS:
            try:
                with open(f"{self.root}/{path}", "rb") as file:
                    content = file.read()
            except FileNotFoundError:
                continue
            tree[path] = content.decode()
            # Most blobs were in the tree first, so this saves asking git for them.
            blob = hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
            self._blobs[blob] = tree[path]
        return tree
