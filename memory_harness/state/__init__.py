"""What is stored, and for how long."""
