"""Making one memory of two: in git's merges, and when a branch's folder is folded in."""
