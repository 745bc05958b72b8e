"""A project: where its files are, its settings, and its generated state."""
