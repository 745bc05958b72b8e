"""The harness's folders outside any project."""

from __future__ import annotations

import os
import sys

PACKAGE = os.path.dirname(os.path.abspath(__file__))

# Not XDG_DATA_HOME: a client launched from the desktop lacks what a shell profile exports, and
# would look for the hooks in another place than the one `install` filled.
DATA_UNDER_HOME = ".local/share/memory-harness"


def data(name: str) -> str:
    return os.path.join(os.path.expanduser("~"), DATA_UNDER_HOME, name)


def user_config(name: str) -> str:
    base = os.environ.get("XDG_CONFIG_HOME", "")
    base = base if os.path.isabs(base) else os.path.expanduser("~/.config")
    return os.path.join(base, "memory-harness", name)


def shipped(name: str) -> str:
    """A file from `hooks/` or `config/`: inside the wheel, or beside the package in a checkout."""
    packed = os.path.join(PACKAGE, "shipped")
    return os.path.join(packed if os.path.isdir(packed) else os.path.dirname(PACKAGE), name)


def reach_libraries() -> None:
    """Make installed libraries importable. Hooks start without them, to start sooner."""
    if sys.flags.no_site and "site" not in sys.modules:
        import site

        site.main()
