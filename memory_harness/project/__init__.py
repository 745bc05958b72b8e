"""A project: where its files are, which branch is in force, and its settings."""
