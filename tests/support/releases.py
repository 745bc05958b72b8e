"""Putting in place what an earlier release installed, from its record in fixtures/."""

import shlex
import sys
from pathlib import Path

from memory_harness.hosts import installer
from memory_harness.system import package

SECOND = Path(__file__).parents[1] / "fixtures/release-2"
SECOND_BLOCK = """<!-- memory-harness:begin -->
No memory bundle? Run `memory-harness boot` or read PROGRESS.md, DECISIONS.md, .agent-memory/boot/.
End a turn that changed files with `memory-harness handoff --done TEXT --next TEXT -m MESSAGE`.
<!-- memory-harness:end -->
"""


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


def install_second(box, host, name):
    """Set the project up as release 3977f78 did, with its block in a new file of this name."""
    box.cli("install", "--host", host, "--scope", "project")
    (source,) = SECOND.glob(f"settings/{host}.*")
    box.write(installer.load(host).path(box.root, "project"), source.read_bytes())
    box.sh("git checkout -q -- . && rm -f AGENTS.md GEMINI.md")
    box.write(name, SECOND_BLOCK)
    lists = r"/DECISIONS\|lessons\|preferences\|decisions-\|branches.\*.\*/"
    box.sh(f"sed -i '{lists}s/=memory-harness/=union/' .gitattributes")
    place_executables(box, SECOND)
