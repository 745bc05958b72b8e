"""Taking an event from a host's payload to its reply. Nothing here decides."""
