"""Putting values back into a masked copy, before it replaces a file that still has them."""

from __future__ import annotations

from memory_harness.text import redact


def like(original: str, copy: str) -> str:
    """The copy, with each masked line as the original has it. A line that could be two stays."""
    lines = copy.split("\n")
    known = _by_masked_lines(original)
    sizes = sorted({len(masked) for masked in known}, reverse=True)
    for at, line in enumerate(lines):
        if redact.MASK not in line:
            continue
        for size in sizes:
            candidates = known.get(tuple(lines[at : at + size]), set())
            if len(candidates) == 1:
                (lines[at : at + size],) = candidates
                break
    return "\n".join(lines)


def _by_masked_lines(original: str) -> dict[tuple[str, ...], set[tuple[str, ...]]]:
    """A private key changes several lines, of which only the first has the mask."""
    plain = original.split("\n")
    masked = redact.redact(original).split("\n")
    known: dict[tuple[str, ...], set[tuple[str, ...]]] = {}
    for start, line in enumerate(masked):
        if redact.MASK not in line:
            continue
        end = start + 1
        while end < len(plain) and plain[end] != masked[end] and redact.MASK not in masked[end]:
            end += 1
        known.setdefault(tuple(masked[start:end]), set()).add(tuple(plain[start:end]))
    return known
