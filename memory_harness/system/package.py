"""Where this package, the files it ships and its libraries are."""

from __future__ import annotations

import os
import sys

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def shipped(name: str) -> str:
    """A file from `hooks/` or `config/`: inside the wheel, or beside the package in a checkout."""
    packed = os.path.join(FOLDER, "shipped")
    return os.path.join(packed if os.path.isdir(packed) else os.path.dirname(FOLDER), name)


def reach_libraries() -> None:
    """Make installed libraries importable. Hooks start without them, to start sooner."""
    if sys.flags.no_site and "site" not in sys.modules:
        import site

        site.main()
