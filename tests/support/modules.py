"""Seeing which modules the installed hooks load."""

import sys

_LISTING = "import os; os._exit = lambda _: print(*sys.modules, file=sys.stderr)"


def start_listing(box):
    """From now on, each hook adds its modules to a file in the home folder as it ends."""
    edit = f"s|^main()|{_LISTING}; main()|; s|2>/dev/null|2>>~/loaded|"
    box.sh(f"sed -i '{edit}' ~/.local/share/*/hooks/run.sh")


def listed(box):
    """What those hooks have loaded, less what a bare Python has."""
    bare = box.sh('"$python" -I -S -c "import sys; print(*sys.modules)"', python=sys.executable)
    return set((box.home / "loaded").read_text().split()) - set(bare.split())
