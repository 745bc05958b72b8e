"""Run the real-client tests against each host's newest release on npm, in place of its pin.

Arguments go to pytest: `.venv/bin/python -m tools.newest -k codex`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.clients import PACKAGES, VERSIONS_VARIABLE

CHECKOUT = Path(__file__).parents[1]


def newest_of(package: str) -> str:
    asked = subprocess.run(["npm", "view", package, "version"], capture_output=True, text=True)
    if asked.returncode or not asked.stdout.strip():
        sys.exit(f"npm did not give the newest version of {package}:\n{asked.stderr}")
    return asked.stdout.strip()


def main() -> int:
    newest = {name: newest_of(package) for name, (package, _) in PACKAGES.items()}
    for name, (package, pinned) in PACKAGES.items():
        standing = "as pinned" if newest[name] == pinned else f"pinned at {pinned}"
        print(f"{package} {newest[name]}, {standing}", flush=True)
    env = os.environ | {"CI": "true", VERSIONS_VARIABLE: json.dumps(newest)}
    command = ["tests/run", "tests/clients", *sys.argv[1:]]
    return subprocess.run(command, cwd=CHECKOUT, env=env).returncode


if __name__ == "__main__":
    sys.exit(main())
