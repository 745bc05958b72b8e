"""Making calls, commits and stops obey the rules."""
