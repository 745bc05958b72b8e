"""OpenCode. Quirks noted here were measured on 1.19.5 and 2.2.5."""
