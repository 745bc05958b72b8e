"""What a use of a tool means, as far as its words and its output tell. Nothing here does IO."""
