"""Taking text out of everything that we have stored."""
