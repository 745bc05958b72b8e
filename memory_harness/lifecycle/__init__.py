"""One module an event: facts in, verdict out. Nothing here knows a host."""
