"""PROGRESS.md: its outline, what the hooks need of it, and editing it."""
