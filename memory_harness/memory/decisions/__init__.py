"""Decisions: reading them, choosing which to show, replacing and archiving them."""
