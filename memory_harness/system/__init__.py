"""The operating system, files and git."""
