"""Codex CLI. Quirks noted here were measured on 0.177.3."""
