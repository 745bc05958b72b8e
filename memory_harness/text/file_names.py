"""Whether a text names a file. Each edit runs this, so it does without `re`."""

from __future__ import annotations

_IN_A_PATH = "/_-.~@$+"
_UNSPACED = "\u2e80"  # From here on are the scripts that put no space around a name.


def comparable(text: str, root: str) -> str:
    """With Markdown's escapes undone, and each path in the project spelled with plain slashes."""
    return text.replace("\\_", "_").replace("\\", "/").replace(f"{root}/", "./")


def may_be_one(word: str) -> bool:
    return "/" in word or "`" in word or "." in word.rstrip(".") or "file" in word


def names_of(path: str, text: str, prefix: str = "") -> dict[str, int]:
    """The path, and the endings of it such as `cart.py`, that stand whole in a `comparable` text.

    Each comes with its place. An ending may be meant for another file, which is not known here.
    `prefix` leads from the top of the repository to the project.
    """
    parts = path.split("/")
    if parts[-1] not in text:
        return {}
    names = ["/".join(parts[start:]) for start in range(len(parts))]
    places = {name: _find(name, text) for name in names if not _is_a_plain_word(name)}
    spellings = [f"./{path}", f"`{path}`", f"@{path}"]  # A client's prompt takes the last.
    if prefix:
        spellings.append(prefix + path)
    for spelling in spellings:
        places[path] = max(places.get(path, -1), _find(spelling, text))
    return {name: at for name, at in places.items() if at >= 0}


def _is_a_plain_word(name: str) -> bool:
    """A script may be called `deploy`, but not every "deploy" is that script."""
    is_like_makefile = name[0].isupper() and name.endswith("file")
    return "." not in name and "/" not in name and not is_like_makefile


def _find(name: str, text: str) -> int:
    at = text.find(name)
    while at >= 0:
        end = at + len(name)
        before = text[at - 1 : at] if at else ""
        after = text[end : end + 4].lstrip(".")[:1]  # A full stop may end the sentence.
        if not (_joins(before, name[0]) or _joins(after, name[-1])):
            return at
        at = text.find(name, at + 1)
    return -1


def _joins(neighbour: str, own: str) -> bool:
    """Whether the character beside a name makes it a part of a longer one."""
    if not neighbour or own == "`":
        return False
    if neighbour.isalnum():
        return neighbour < _UNSPACED or own >= _UNSPACED
    return neighbour in _IN_A_PATH
