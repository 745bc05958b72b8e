"""What the hooks saw of a session, kept without a model and without the agent's help."""
