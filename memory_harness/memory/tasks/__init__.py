"""Tasks: reading, showing and editing them."""
