"""The end of `install`'s report: what the user will notice, each with the way to relax it."""

from __future__ import annotations

from pathlib import Path

from memory_harness.hosts.installer import Installer
from memory_harness.project.locations import CONFIG, Locations
from memory_harness.setup import protocol
from memory_harness.system import git_files


def describe(host: Installer, root: Path, scope: str, *, privately: bool) -> list[str]:
    config = protocol.settings(root)
    # Installed for the user from outside any project, the hooks will mostly act in repositories.
    is_for_other_projects = scope == "user" and not (root / CONFIG).exists()
    in_git = is_for_other_projects or bool(git_files.checkout_top(str(root)))
    commits = protocol.asks_for_commits(config, in_git=in_git)
    progress = "its private notes" if privately else Locations(str(root), config).progress().name

    duties = []
    if config.stop.stale and config.stop.max_refusals:
        duties.append(f"updates {progress}")
    if commits:
        duties.append("commits its own changes")

    lines = []
    if duties:
        lines.append(f"- The agent {' and '.join(duties)} at the end of each editing turn.")
    if commits:
        lines.append(
            '  No commits: `memory-harness config set stop.dirty off`, or say "do not commit" '
            "for one session."
        )
    elif duties:
        lines.append("  To stop that: `memory-harness config set stop.stale false`.")
    if commits and host.handoff_rule:
        lines.append(
            f"- `handoff` commits, so it is not pre-approved. This rule would: {host.handoff_rule}"
        )
    if config.bundle.requests:
        lines.append(
            "- Your words are kept in a journal, in this clone only, for the next session."
        )
        lines.append("  No journal: `memory-harness config set bundle.requests false`.")
    return ["", "What changes for you:", *lines] if lines else []
