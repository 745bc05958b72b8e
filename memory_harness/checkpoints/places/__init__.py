"""Which goal and next step are whose, when several sessions share one progress file."""
