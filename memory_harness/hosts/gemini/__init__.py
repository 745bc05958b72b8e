"""Gemini CLI. Quirks noted here were measured on 0.72.0."""
