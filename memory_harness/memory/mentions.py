"""Paths that the memory names and the project does not have."""

from __future__ import annotations

import os

from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project import Project

_SUFFIXES = frozenset(
    "c cc cfg cpp cs css go h html ini java js json jsx kt md mjs php py rb rs scss sh sql swift "
    "toml ts tsx txt vue xml yaml yml".split()
)
_SEPARATORS = dict.fromkeys(map(ord, "()[]\"',;|，。、（）：；"), " ")
_MOST = 300


def _paths_in(content: str) -> list[str]:
    found = []
    for line in content.split("\n"):
        for number, part in enumerate(line.split("`")):
            for word in part.translate(_SEPARATORS).split():
                if "://" in word or ("." not in word and "/" not in word):
                    continue
                path = word.partition(":")[0].rstrip(".").removeprefix("./")
                is_file = "." in path[1:] and path.rpartition(".")[2] in _SUFFIXES
                # Unquoted, "Next.js" is a product and "and/or" is prose.
                plain = is_file and ("/" in path or not path.endswith(".js"))
                quoted = number % 2 and (is_file or path.endswith("/"))
                literal = path[:1] not in "/~-@" and not set(path) & set("*?{}<>$=…\\")
                if (
                    (plain or quoted)
                    and literal
                    and ".." not in path
                    and (number % 2 or path.isascii())
                ):
                    found.append(path)
    return list(dict.fromkeys(found))[:_MOST]


def missing(project: Project, content: str) -> list[str]:
    known = {os.path.basename(name) for name in project.memory_files()}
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
