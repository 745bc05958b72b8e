"""The commands, in the groups and the order of the help and of the reference.

Each has a module of its name. The summaries are here so that `--help` need import none of them.
"""

from __future__ import annotations

LISTED = {
    "Every day": {
        "status": "Show where the project and its session stand.",
        "checkpoint": "Update PROGRESS.md, and seal it as a checkpoint.",
        "handoff": "Checkpoint, then commit the files that you changed.",
        "recall": "Search the memory.",
        "verify": "Run the project's tests, and keep the evidence.",
    },
    "Write things down": {
        "rule": "Add, list or drop the rules that last.",
        "decide": "Record a decision, with what it rejected.",
        "remember": "Record a lesson or a preference.",
        "task": "Keep tasks with acceptance criteria.",
        "freeze": "Deny the agent's edits of a file, folder or glob.",
        "skill": "Keep reusable procedures.",
    },
    "See what is kept": {
        "boot": "Print the bundle that a new session would get.",
        "decisions": "List the decisions, or show one.",
        "journal": "Print what the hooks kept of a session.",
        "history": "List past sessions, or all that you said in them.",
        "report": "Write one HTML page of what the harness knows and did.",
        "watch": "Show the status live, and stand in for missing hooks.",
    },
    "Set up": {
        "install": "Add the hooks to a host's settings.",
        "uninstall": "Take the hooks out again. The memory files stay.",
        "init": "Create the memory files that are missing.",
        "config": "Show the settings, or change one.",
        "trust": "Approve the project's test command.",
        "demo": "Replay a scripted session through the real hooks.",
    },
    "Check and tidy": {
        "doctor": "Check the set-up and the memory.",
        "drill": "Test whether a new session would know enough.",
        "restore": "Bring back an earlier version of a memory file.",
        "forget": "Remove words from the journal and from every copy.",
        "gc": "Archive old decisions, and prune old state.",
    },
}

# These work like any other, but the help and shell completion leave them out.
HIDDEN = {
    "Called by hosts and git": {
        "mcp": "Serve the memory over MCP.",
        "statusline": "Print a segment for Claude Code's status line.",
        "merge-driver": "Merge a memory file for git.",
    },
}

GROUPS = LISTED | HIDDEN
SUMMARIES = {name: summary for group in GROUPS.values() for name, summary in group.items()}


def is_hidden(name: str) -> bool:
    return any(name in group for group in HIDDEN.values())
