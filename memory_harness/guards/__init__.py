"""Checks on what the agent does. Each speaks once, and would rather miss a case than nag."""
