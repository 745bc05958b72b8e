"""What each real client reads once the project has been set up for every host."""

import json

import pytest

from memory_harness import hosts
from tests.support import clients
from tests.support.any_client import DRIVERS
from tests.support.instruction_files import blocks_sent, teams_words

WORDS = "Amounts are whole cents."


@pytest.fixture
def requests(monkeypatch):
    """Each request as a whole, since some clients put instructions outside the conversation."""
    bodies = []
    mock = clients.Mock

    def recording(answer):
        def record(path, headers, body):
            bodies.append(json.dumps(body))
            return answer(path, headers, body)

        return mock(record)

    monkeypatch.setattr(clients, "Mock", recording)
    return bodies


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
@pytest.mark.parametrize("client", DRIVERS)
def test_the_teams_words_arrive_as_before_and_the_protocol_once(bare, requests, client, name):
    bare.write(name, f"{WORDS}\n")
    before = teams_words(client, bare.root)
    for other in hosts.NAMES:
        bare.cli("init", "--host", other)
    bare.installed("--host", client.removesuffix("2"))
    DRIVERS[client](bare).run()
    sent = max(requests, key=len)
    assert sent.count(WORDS) == len(before)
    assert sent.count("End each turn that changed files") == 1
    assert sent.count("No bundle? Run") == blocks_sent(client, bare.root) <= 1
