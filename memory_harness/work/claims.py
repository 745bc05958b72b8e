"""Whose an uncommitted change is. Each kind belongs to one of four classes."""

# The agent's.
AGENT = "agent"

# Doubtful: it changed while a command ran, and that is all that is known.
DOUBTFUL = "doubtful"
HOOK_MADE = "hook-made"  # While the repository's hooks ran for a commit of ours.
LITTER = "litter"  # A report or a cache. It is no work.
BROUGHT = "brought"  # git took it from another commit. It is no work either.

# Kept back: an agent's, but under a commit ban or left by a session that has ended.
KEPT_BACK = "held"

# Someone else's.
MIXED = "mixed"  # The agent has changed it too.
OTHERS = "others"  # This is not stored: it is what an uncommitted path without a claim is.

CLEAN = ""  # No change at all.

CERTAIN = (AGENT, KEPT_BACK)
TAKEN_IF_NAMED = (*CERTAIN, DOUBTFUL, HOOK_MADE, LITTER, BROUGHT)
NO_WORK = (LITTER, BROUGHT)


def is_within(path: str, place: str) -> bool:
    """Whether the path is that file, or lies in that folder. An empty place is the project."""
    return not place or path == place or path.startswith(f"{place}/")
