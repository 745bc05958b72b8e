"""GitHub Copilot CLI. Quirks noted here were measured on 1.0.102."""
