"""The commands that Claude Code may run without asking the user."""

# Each only reads, or adds to the memory. None runs another command or loosens a gate, except
# `config set`, `config unset` and `rule add --replaces`. Other rules ask before those, and before
# `--user`.
HARMLESS = (
    *("boot", "status", "config", "recall", "journal", "decisions", "drill", "skill list"),
    *("checkpoint", "decide", "remember", "freeze", "task", "rule add", "rule list"),
    "history --no-hosts",  # It refuses `--hosts`, wherever that stands and however it is spelled.
)
# These are harmless only as they stand, because `--hosts` would read outside the project.
HARMLESS_ALONE = (
    *("history", "history --words", "history --json"),
    *("history --words --json", "history --json --words"),
)
