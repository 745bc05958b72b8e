import os

import pytest

from memory_harness.hosts.claude import window
from tests.support.sandbox import Sandbox

HOSTS = ("CLAUDE", "CODEX", "GEMINI", "PI_", "QWEN", "COPILOT", "OPENCODE")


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
def box(bare):
    """A repository with the harness installed and a PROGRESS.md, all committed."""
    return bare.installed()


@pytest.fixture
def agent(box):
    """A session that has started and been given a prompt."""
    agent = box.agent()
    agent.start()
    agent.prompt()
    return agent
