"""`doctor`'s checks, each with its fix."""
