"""What can be done for an agent without hooks."""
