import gc
import os
import shutil

import pytest

from memory_harness.hosts.claude import window
from memory_harness.setup import rehearsal
from tests.support import in_process, tiers
from tests.support.sandbox import Agent, Sandbox

HOSTS = ("CLAUDE", "CODEX", "GEMINI", "PI_", "QWEN", "COPILOT", "OPENCODE")
SAME_FOLDER = "running"


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run a sample: see support/tiers.py")


def _takes_all(config):
    return not config.getoption("quick") and (tiers.IN_CI or config.getoption("file_or_dir"))


@pytest.hookimpl(trylast=True)  # After -k and -m, so that they can pick any case of a test.
def pytest_collection_modifyitems(config, items):
    if _takes_all(config):
        return
    chosen = tiers.chosen(items, quick=config.getoption("quick"))
    config.hook.pytest_deselected(items=list(set(items) - set(chosen)))
    items[:] = chosen


def pytest_terminal_summary(config, terminalreporter):
    if not _takes_all(config):
        terminalreporter.line("This was a part of the tests. `CI=true tests/run` runs them all.")


def pytest_collection_finish():
    gc.freeze()  # The collector would walk every module and test again and again.


@pytest.fixture
def tmp_path(tmp_path, request):
    """A new folder, but at the same path for each test, as what we install depends on its path."""
    if tiers.downloads(request.node):
        yield tmp_path  # A client may still write there as it exits.
        return
    same = tmp_path.with_name(SAME_FOLDER)
    shutil.rmtree(same, ignore_errors=True)  # Some late process may have made it again.
    tmp_path.rename(same)
    yield same
    same.rename(tmp_path)


@pytest.fixture(autouse=True)
def real_hooks(request, monkeypatch):
    """Hooks run in the test's process, at a tenth of the cost, except in CI or where marked."""
    if not tiers.IN_CI and not request.node.get_closest_marker("real_hooks"):
        monkeypatch.setattr(Agent, "real_hooks", False)
        monkeypatch.setattr(rehearsal, "fire", in_process.fire)


@pytest.fixture(autouse=True)
def scrubbed(tmp_path, monkeypatch):
    """No test can reach the real home folder, or be swayed by the agent that runs it."""
    for name in list(os.environ):
        if name.startswith((*HOSTS, "XDG_", "MEMORY_HARNESS", "DISABLE_")):
            monkeypatch.delenv(name)
    monkeypatch.setattr(window, "MANAGED_FOLDERS", (str(tmp_path / "managed"),))
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


@pytest.fixture
def bare(tmp_path):
    """A repository with one commit, and nothing of ours in it."""
    return Sandbox(tmp_path)


@pytest.fixture
def box(tmp_path):
    """A repository with the harness installed and a PROGRESS.md, all committed."""
    if tmp_path.name != SAME_FOLDER:
        return Sandbox(tmp_path).installed()
    saved = tmp_path.with_name("installed")
    if saved.exists():
        return Sandbox(tmp_path, saved=saved)
    box = Sandbox(tmp_path).installed()
    box.save(saved)
    return box


@pytest.fixture
def agent(box):
    """A session that has started and been given a prompt."""
    agent = box.agent()
    agent.start()
    agent.prompt()
    return agent
