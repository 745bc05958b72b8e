"""A step loads the code that writes a journal only when it has something to record."""

import re

import pytest


@pytest.mark.parametrize(("command", "is_recorded"), [("ls", False), ("pytest -q", True)])
def test_only_a_step_with_news_loads_more_than_the_check(box, agent, command, is_recorded):
    agent.read()
    box.sh(
        "sed -i 's| -I -S | -I -S -X importtime |; s|2>/dev/null|2>>~/imports|' "
        "~/.local/share/*/hooks/run.sh"
    )
    agent.step("Bash", {"command": command}, "1 passed")
    loaded = set(re.findall(r"memory_harness\.journal\.(\w+)", (box.home / "imports").read_text()))
    assert (loaded != {"record"}) == is_recorded and not loaded & {"choice", "sentences", "story"}
