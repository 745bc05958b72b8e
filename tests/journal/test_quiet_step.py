"""A step loads the code that writes a journal only when it has something to record."""

import re

import pytest

from tests.support import modules


@pytest.mark.parametrize(("command", "is_recorded"), [("ls", False), ("pytest -q", True)])
def test_only_a_step_with_news_loads_more_than_the_check(box, agent, command, is_recorded):
    agent.read()
    modules.start_listing(box)
    agent.step("Bash", {"command": command}, "1 passed")
    loaded = set(re.findall(r"memory_harness\.journal\.(\w+)", " ".join(modules.listed(box))))
    assert (loaded != {"record"}) == is_recorded and not loaded & {"choice", "sentences", "story"}
