"""pi. Quirks noted here were measured on 1.11.0."""
