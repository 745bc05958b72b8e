"""Stands in for `venv` and pip where a test is about what the plugin builds and when, not how.

As `python3` it makes an environment that borrows the tests' libraries. As that environment's pip
it copies the package in. A real build costs as much as several sessions of the client.
"""

import shlex
import shutil
import sys
import sysconfig
import venv
from pathlib import Path


def put_on_path(folder):
    python, libraries = (
        shlex.quote(sys._base_executable),
        shlex.quote(sysconfig.get_path("purelib")),
    )
    (folder / "python3").write_text(
        f'#!/bin/sh\n[ "$3" = venv ] || exec {python} "$@"\n'
        f'exec {python} -I {shlex.quote(__file__)} venv {libraries} "$5"\n'
    )
    (folder / "python3").chmod(0o755)


def _make_environment(libraries, folder):
    venv.create(folder, clear=True, symlinks=True)
    (packages,) = Path(folder).glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(libraries)
    shutil.copy(__file__, packages / "pip.py")


def _install(source):
    package = Path(__file__).with_name("memory_harness")
    shutil.copytree(source / "memory_harness", package)
    for shipped in ("hooks", "config"):
        shutil.copytree(source / shipped, package / "shipped" / shipped)


if __name__ == "__main__":
    if sys.argv[1] == "venv":
        _make_environment(*sys.argv[2:])
    elif sys.argv[1] == "install":
        _install(Path(sys.argv[-1]))
