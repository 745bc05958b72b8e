"""Putting in place what an earlier release installed, from its record in fixtures/."""

import shlex
import sys
from pathlib import Path

from memory_harness.system import package


def place_executables(box, release):
    """The release's scripts, pointed at the present package, as an upgrade leaves them."""
    recorded = {"python": sys.executable, "packages": str(Path(package.FOLDER).parent)}
    for source in (release / "hooks").iterdir():
        script = source.read_text()
        for name, value in recorded.items():
            script = script.replace(f"\n{name}=\n", f"\n{name}={shlex.quote(value)}\n")
        folder = "bin" if source.name == "memory-harness" else "hooks"
        path = box.home / ".local/share/memory-harness" / folder / source.name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(script)
        path.chmod(0o755)
