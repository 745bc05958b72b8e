"""Finding what the memory holds: on request, and unasked at each prompt."""
