"""On a file system that ignores case, as macOS's does: here exFAT, in a mount namespace."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from tests.support.sandbox import Sandbox, progress

MOUNTED = """
truncate -s 64M image && mkfs.exfat image && mkdir drive &&
    loop=$(losetup -f --show image) || exit 77
mount.exfat-fuse "$loop" drive || { losetup -d "$loop"; exit 77; }
"$@"; status=$?
umount drive; losetup -d "$loop"; exit $status
"""


def scenario():
    box = Sandbox(os.getcwd(), name="drive/Shop").installed()
    box.write("README.md", "Shop\n")
    box.write("Config/prod.yml", "a: 1\n")
    box.write(".agent-memory/boot/90-freeze.md", "- `Config/prod.yml`\n- `*.lock`\n")
    box.sh("git mv PROGRESS.md p; git mv p progress.md")
    box.commit()
    agent = box.agent()
    agent.start()
    agent.prompt()

    def edit(*given):
        agent.write(*given)
        time.sleep(1.1)  # FUSE remembers each spelling's size and time for a second.

    for name in ("config/prod.yml", "../shop/CONFIG/Prod.yml", "uv.LOCK"):
        assert agent.write(name).decision == "deny", name
    edit("readme.md")
    assert "does not cover README.md" in agent.stop().context
    edit("progress.md", progress("Add tax."))
    assert [sealed["next"] for sealed in box.stored("checkpoint")] == ["Add tax."]
    agent.commit()
    assert agent.stop().raw == ""

    box.sh("mv README.md r; mv r Readme.md")  # git goes on calling it README.md.
    agent.prompt()
    edit("readme.md", "Another size, or FUSE would give git the page that it has kept.\n")
    assert "does not cover README.md" in agent.stop().context
    assert "Committed" in agent.handoff() and box.sh("git status --porcelain") == ""


def test_a_file_is_one_file_however_it_is_spelled(tmp_path):
    if os.geteuid() or not shutil.which("mount.exfat-fuse"):
        pytest.skip("needs root, exfat-fuse and exfatprogs")
    inside = [sys.executable, "-c", "from tests.test_ignoring_case import scenario; scenario()"]
    done = subprocess.run(
        ["unshare", "-m", "sh", "-c", MOUNTED, "sh", *inside],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.path.dirname(os.path.dirname(__file__))},
        capture_output=True,
        text=True,
    )
    if done.returncode == 77:
        pytest.skip("needs a loop device and FUSE")
    assert done.returncode == 0, done.stderr
