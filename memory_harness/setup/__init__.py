"""Putting the harness into a project and a host, checking it, and taking it out again."""
