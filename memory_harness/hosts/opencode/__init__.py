"""OpenCode. Quirks noted here were measured on 1.19.5."""
