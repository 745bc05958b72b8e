"""The tree, and whose change is whose."""
