import pytest

from memory_harness.calls import dependencies
from memory_harness.calls.reading import Reading
from memory_harness.events import Call


@pytest.mark.parametrize(
    ("path", "content", "brings"),
    [
        ("a.py", "import redis as cache", True),
        ("a.py", "from redis.client import Client", True),
        ("a.py", "from .redis import Client", False),
        ("a.py", "import os  # not redis", False),
        ("a.py", "redis = 1", False),
        ("a.js", "const cache = require('redis')", True),
        ("a.js", "import cache from './redis'", False),
        ("a.rs", "use redis::Client;", True),
        ("a.rs", "use redis for this", False),
        ("requirements.txt", "redis>=5", True),
        ("pyproject.toml", 'description = "without redis"', False),
        ("notes.txt", "import redis", False),
    ],
)
def test_which_lines_bring_in_a_library(path, content, brings):
    assert ("redis" in dependencies.names_brought(path, content)) == brings


@pytest.mark.parametrize(
    ("line", "names", "has_cue"),
    [
        ("sudo apt install -y redis", {"redis"}, True),
        ("cd web && npm i redis", {"redis"}, True),
        ("echo pip install redis", set(), True),
        ("make install redis", set(), True),
        ("pip show redis", set(), False),
    ],
)
def test_which_commands_install_a_library(line, names, has_cue):
    call = Call("shell")
    call.command = line
    reading = Reading(call, "")
    assert dependencies.names_installed(reading.commands) == names
    assert reading.may_bring_library == has_cue
