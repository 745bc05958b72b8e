"""The rules, as pure functions from facts to a verdict: no IO and no clock."""
