"""The user's memory files: reading, trimming and writing them."""
