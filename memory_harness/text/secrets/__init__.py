"""The ways in which a secret is recognised. Each module's `find` yields starts and ends.

Every reply is searched, and few have a cue. So the patterns are kept as strings, which `re`
compiles at their first use.
"""
