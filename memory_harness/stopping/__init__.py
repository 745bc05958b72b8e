"""What a stop is judged by, and what is said of it. `status` and `handoff` ask the same."""
