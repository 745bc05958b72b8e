"""pi. Quirks noted here were measured on 1.10.0."""
