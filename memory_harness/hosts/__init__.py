"""One adapter for each host. Only these modules know a host's field names, tools and limits."""

from __future__ import annotations

from memory_harness import preload
from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Host

NAMES = ("claude", "codex", "gemini", "pi", "qwen", "copilot", "opencode")

# Prefixes of what hosts keep in a project for themselves. A change there does not count as work.
SETTINGS = (
    ".claude/settings",
    ".claude/worktrees",
    ".claude/scheduled_",
    ".codex/",
    ".gemini/settings",
    ".pi/settings",
    ".pi/extensions/memory-harness",
    ".qwen/settings",
    ".github/hooks/memory-harness.json",
    ".opencode/plugins/memory-harness",
)
# Prefixes of the files in which `install` puts the protocol, and of our own skills.
INSTRUCTIONS = (
    "AGENTS.",
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "GEMINI.md",
    "QWEN.md",
    ".github/copilot-instructions.md",
)
SKILLS = (".claude/skills/memory-", ".agents/skills/memory-")


def load(name: str) -> Host:
    if name not in NAMES:
        raise Fault(f"No host is called {name!r}. Run `memory-harness install` again.")
    preload.group(name, f"hosts.{name}.adapter")
    host: Host = __import__(f"{__name__}.{name}.adapter", fromlist=["HOST"]).HOST
    return host
