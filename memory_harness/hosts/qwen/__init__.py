"""Qwen Code. Quirks noted here were measured on 0.24.4."""
