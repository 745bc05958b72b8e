"""The text that the model gets at the start and after each compaction."""
