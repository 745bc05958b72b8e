"""The `memory-harness` command."""
