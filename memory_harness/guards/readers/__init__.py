"""Pure readers of wording, test runs and source code."""
