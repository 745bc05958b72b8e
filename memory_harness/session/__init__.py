"""What is recorded of a session. Only a record's own methods assign its fields."""
