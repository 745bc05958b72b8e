"""What the operating system cannot do for us, and what the user can do about that."""

from __future__ import annotations

import errno
import sys

from memory_harness.errors import Fault


def require_support() -> None:
    if sys.platform == "win32":
        raise Fault(
            "Memory Harness needs WSL on Windows. Run `wsl --install`, then install it and "
            "your agent inside WSL."
        )


def watch_limit(error: OSError) -> str:
    """What to do if the error means that no more folders can be watched; otherwise empty."""
    limits = {errno.ENOSPC: "max_user_watches=524288", errno.EMFILE: "max_user_instances=1024"}
    if error.errno not in limits:
        return ""
    return (
        "The system's inotify limit is used up. Close other watchers, add large folders to "
        f".gitignore, or raise it: sudo sysctl fs.inotify.{limits[error.errno]}"
    )
