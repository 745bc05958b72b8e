"""Asking for checkpoints, sealing them, and taking snapshots."""
