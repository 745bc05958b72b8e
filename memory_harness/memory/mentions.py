"""Paths that the memory names and the project does not have."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.project import inventory
from memory_harness.project.project import Project

_SUFFIXES = frozenset(
    "c cc cfg cpp cs css go h html ini java js json jsx kt md mjs php py rb rs scss sh sql swift "
    "toml ts tsx txt vue xml yaml yml".split()
)
_SEPARATORS = dict.fromkeys(map(ord, "()[]\"',;|，。、（）：；"), " ")
_MOST = 300
# After a word that begins with one of these, a path is not expected to exist.
_NOT_THERE = tuple("creat add writ new delet remov renam mov 新建 创建 新增 删除".split())


def _paths_in(content: str) -> list[str]:
    paths = [path for line in content.split("\n") for path in _paths_in_line(line)]
    return list(dict.fromkeys(paths))[:_MOST]


def _paths_in_line(line: str) -> list[str]:
    has_inner_dot = "." in line.replace(". ", "").rstrip(".")
    if "/" not in line and not has_inner_dot:
        return []
    paths = []
    before: list[str] = []
    for number, part in enumerate(line.split("`")):
        quoted = number % 2 == 1
        for word in part.translate(_SEPARATORS).split():
            path = word.partition(":")[0].rstrip(".").removeprefix("./")
            is_path = "://" not in word and _is_path(path, quoted=quoted)
            if is_path and not any(earlier.startswith(_NOT_THERE) for earlier in before[-3:]):
                paths.append(path)
            before.append(word.lower())
    return paths


def _is_path(word: str, *, quoted: bool) -> bool:
    if not word or word.startswith(("/", "~", "-", "@")) or ".." in word:
        return False
    is_pattern = bool(set(word) & set("*?{}<>$=…\\"))
    if is_pattern or not (quoted or word.isascii()):
        return False
    if word.endswith("/"):
        return quoted
    _, dot, suffix = word[1:].rpartition(".")
    if suffix in ("js", "json") and "/" not in word:
        return False  # Next.js is a product, and res.json is a method.
    return bool(dot) and suffix in _SUFFIXES


def missing(project: Project, content: str) -> list[str]:
    known = {os.path.basename(file.name) for file in inventory.memory_files(project.locations)}
    absent = [
        path
        for path in _paths_in(content)
        if path not in known and not os.path.lexists(f"{project.root}/{path}")
    ]
    if not absent or project.repository is None:
        return absent
    try:
        listing = project.repository.listing()
    except Fault:
        return []
    return [path for path in absent if not _is_shortened(path, listing)]


def _is_shortened(path: str, listing: bytes) -> bool:
    """People shorten paths: `cart.py` may well be src/shop/cart.py."""
    end_of_name = b"" if path.endswith("/") else b"\0"
    return b"/" + os.fsencode(path) + end_of_name in listing
