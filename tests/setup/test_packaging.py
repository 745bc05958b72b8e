"""The product as users get it: installed outside the checkout."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.clients import MACHINE_ENV

CHECKOUT = Path(__file__).parents[2]


def run(box, *command, status=0):
    """With the machine's package settings, but the sandbox's home."""
    lent = ("PIP_", "UV_", "SSL_", "REQUESTS_", "HTTP", "http", "NO_PROXY", "no_proxy")
    env = box.env | {k: v for k, v in MACHINE_ENV.items() if k.startswith(lent)}
    env["TMPDIR"] = str(box.folder)
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    own_settings = Path(MACHINE_ENV["HOME"], ".config/pip/pip.conf")
    if own_settings.exists():
        env.setdefault("PIP_CONFIG_FILE", str(own_settings))
    done = subprocess.run(command, env=env, cwd=box.folder, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def clone(bare):
    junk = shutil.ignore_patterns(".git", ".venv", "__pycache__", ".*_cache", ".hypothesis")
    path = shutil.copytree(CHECKOUT, bare.folder / "clone", ignore=junk)
    bare.sh("git init -q && git add -A && git commit -qm all", cwd=path)
    return path


def assert_main_job_runs(box):
    agent = box.agent()
    assert "boot bundle" in agent.start().context
    agent.prompt()
    assert "checkpoint" in agent.write("cart.py", tokens=130_000).context
    assert agent.compact("manual").decision == "block"
    assert "cart.py" in agent.stop().context


@pytest.mark.downloads
def test_install_sh_wires_a_project_repeats_safely_and_outlives_the_clone(bare, clone):
    assert "It checkpoints, commits and stops" in run(bare, clone / "install.sh")
    # Without a project too, or hooks would go on naming a Python that it has replaced.
    assert "version" in bare.sh("~/.local/share/memory-harness/bin/memory-harness --version")
    assert "Found no faults" in run(bare, clone / "install.sh", bare.root)
    assert "not approved" in run(bare, clone / "install.sh", bare.root, "--host", "codex")
    bare.cli("uninstall", "--host", "codex")
    bare.commit()
    run(bare, clone / "install.sh", bare.root)
    assert bare.sh("git status --porcelain") == ""
    shutil.rmtree(clone)
    assert_main_job_runs(bare)
    assert "Next step" in bare.sh("~/.local/bin/memory-harness status")


@pytest.mark.downloads
def test_an_extra_that_cannot_be_installed_leaves_the_rest_and_says_why(bare, clone):
    requirements = clone / "pyproject.toml"
    requirements.write_text(
        re.sub(r"semantic = \[.*", 'semantic = ["onnxruntime>=999"]', requirements.read_text())
    )
    said = run(bare, clone / "install.sh", bare.root, "--semantic", "--mcp", status=1)
    assert "No matching distribution found for onnxruntime" in said
    assert "is installed, but without --semantic, which" in said.splitlines()[-1]
    assert said.endswith("install.sh --semantic --mcp --python python3.13\n")
    bare.sh("~/.local/share/memory-harness/venv/bin/python -c 'import mcp'")
    said = run(bare, clone / "install.sh", "--python", "python2.1", status=1)
    assert "python2.1 is not a Python 3.11" in said
    assert_main_job_runs(bare)


@pytest.mark.downloads
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_wheel_and_a_git_url_run_the_main_job(bare, clone, source):
    venv = bare.folder / "venv"
    run(bare, sys.executable, "-m", "venv", venv)
    target = f"git+{clone.as_uri()}"
    if source == "wheel":
        run(bare, venv / "bin/pip", "wheel", "--no-deps", "-w", "dist", clone)
        (target,) = (bare.folder / "dist").glob("agent_memory_harness-*.whl")
    run(bare, venv / "bin/pip", "install", target)
    shutil.rmtree(clone)
    bare.sh(f"{venv}/bin/memory-harness install")
    assert_main_job_runs(bare)
