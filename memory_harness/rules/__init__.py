"""The rules: where they are kept, which are in force, and which of them a call meets."""
