"""One module an event. Each gathers, judges, records and replies, and knows no host."""
