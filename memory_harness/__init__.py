"""Hooks that keep a coding agent's memory in plain files. Every module here is private."""

__version__ = "0.3.0"
