"""Path patterns, without the cost of importing `re`."""

from __future__ import annotations


def covers(pattern: str, path: str, anchored: bool) -> bool:
    """As in .gitignore, except that a plain name is taken from the project's root only."""
    if f"{path}/".startswith(f"{pattern}/"):
        return True
    if not set(pattern) & set("*?["):
        return False
    parts = path.split("/")
    # For each way of matching the pattern so far, how many of the path's parts it has used up.
    reached = {0} if anchored else set(range(len(parts)))
    for wanted in pattern.split("/"):
        if wanted == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(parts) and matches(wanted, parts[n])}
    return bool(reached)


def matches(pattern: str, name: str) -> bool:
    if "?" in pattern or "[" in pattern:
        from fnmatch import fnmatchcase  # Costs as much as starting Python, so `*` does without.

        return name == pattern or fnmatchcase(name, pattern)  # A folder may be called [id].
    first, *rest = pattern.split("*")
    if not rest or not name.startswith(first):
        return name == pattern
    position = len(first)
    for piece in rest[:-1]:
        position = name.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return name[position:].endswith(rest[-1])
