"""Checks on what the agent does. Each speaks once, and would rather miss than nag."""

# Files that only talk about code: changing one needs no test, and brings in no library.
PROSE = (".md", ".rst", ".txt", ".adoc")
