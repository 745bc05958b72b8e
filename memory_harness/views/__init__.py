"""What the harness knows, put together for people to read."""
