"""Claude Code. Quirks noted here were measured on 2.1.358."""
