"""Pure readers of a message's wording and of source code."""
