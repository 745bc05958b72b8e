"""Paths that the memory names and the project does not have."""

from __future__ import annotations

import os

from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project

_SUFFIXES = frozenset(
    "c cc cfg cpp cs css go h html ini java js json jsx kt md mjs php py rb rs scss sh sql swift "
    "toml ts tsx txt vue xml yaml yml".split()
)
_SEPARATORS = dict.fromkeys(map(ord, "()[]\"',;|，。、（）：；"), " ")
_MOST = 300
# After these, a path is not expected to exist.
_NOT_THERE = tuple("creat add writ new delet remov renam mov 新建 创建 新增 删除".split())


def _paths_in(content: str) -> list[str]:
    found = []
    for line in content.split("\n"):
        if "/" not in line and "." not in line.replace(". ", "").rstrip("."):
            continue
        before: list[str] = []
        for number, part in enumerate(line.split("`")):
            for word in part.translate(_SEPARATORS).split():
                path = word.partition(":")[0].rstrip(".").removeprefix("./")
                if "://" not in word and _is_path(path, quoted=number % 2 == 1):
                    found += [] if any(w.startswith(_NOT_THERE) for w in before[-3:]) else [path]
                before.append(word.lower())
    return list(dict.fromkeys(found))[:_MOST]


def _is_path(word: str, *, quoted: bool) -> bool:
    if word[:1] in "/~-@" or ".." in word or not (quoted or word.isascii()):
        return False
    suffix = word[1:].rpartition(".")[2] if "." in word[1:] else ""
    # Next.js is a product and res.json a method.
    is_file = suffix in _SUFFIXES and ("/" in word or suffix not in ("js", "json"))
    return (is_file or (quoted and word.endswith("/"))) and not set(word) & set("*?{}<>$=…\\")


def missing(project: Project, content: str) -> list[str]:
    known = {os.path.basename(file.name) for file in project.locations.memory_files()}
    absent = [
        p
        for p in _paths_in(content)
        if p not in known and not os.path.lexists(f"{project.root}/{p}")
    ]
    if not absent or project.repository is None:
        return absent
    try:
        # People shorten paths: `cart.py` may well be src/shop/cart.py.
        listing = project.repository.listing()
    except Fault:
        return []
    tails = ((path, os.fsencode(path) + (b"" if path.endswith("/") else b"\0")) for path in absent)
    return [path for path, tail in tails if b"/" + tail not in listing]
