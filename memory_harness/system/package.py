"""Where this package, the files it ships and its libraries are."""

from __future__ import annotations

import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import SourceFileLoader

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


class DirectFinder:
    """Finds our modules by name. Python's own finder first lists and probes each folder."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        top, *parts = name.split(".")
        if top != "memory_harness":
            return None
        place = os.path.join(FOLDER, *parts)
        is_package = os.path.isdir(place)
        source = f"{place}/__init__.py" if is_package else f"{place}.py"
        spec = ModuleSpec(name, SourceFileLoader(name, source), origin=source)
        spec.submodule_search_locations = [place] if is_package else None
        spec.has_location = True
        return spec
