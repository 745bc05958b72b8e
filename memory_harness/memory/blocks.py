"""The form in which parts of a memory file are cached and handed to the boot bundle.

It is apart from `markdown/` so that reading a cache does not load the parser.
"""

# Pieces of a file that are shown together. Each is its number in the file, and its text with the
# line breaks before it.
Block = list[tuple[int, str]]

# More than any host's bundle holds, so that a cached extract is never what cuts a file short.
MOST_CHARACTERS = 12_000
