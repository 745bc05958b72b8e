"""What the harness records by itself: sessions, their work, checkpoints and the event log."""
