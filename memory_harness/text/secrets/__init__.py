"""The ways in which a secret is recognised. Each module's `find` yields starts and ends."""
