"""Past sessions, as the `history` command tells them: from journals, and from what hosts keep."""
