"""JSON with comments, as some hosts allow in their settings."""

from __future__ import annotations


def blanked(text: str) -> str:
    """With spaces in place of the comments, so that all else keeps its line and column."""
    parts = []
    at = 0
    copied = 0
    while at < len(text):
        if text[at] == '"':
            at += 1
            while at < len(text) and text[at] not in '"\n':
                at += 2 if text[at] == "\\" else 1
        elif text.startswith(("//", "/*"), at):
            block = text[at + 1] == "*"
            end = text.find("*/" if block else "\n", at + 2)
            if end < 0 and block:
                break  # Never closed, so the JSON reader is left to name the line.
            if end < 0:
                end = len(text)
            elif block:
                end += len("*/")
            parts += [text[copied:at], *(c if c.isspace() else " " for c in text[at:end])]
            at = end - 1
            copied = end
        at += 1
    return "".join(parts) + text[copied:]
