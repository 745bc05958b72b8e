"""A fork's parent in what the clients wrote. Claude Code's are in test_claude_refusals.py."""

import json

import pytest

from memory_harness import hosts
from tests.support import opencode, pi
from tests.support.recorded import FOLDER, Replay, rows

CODEX_FORK = "01a2c207-2e93-7b10-bbc6-9d75a2c036c5"
COPILOT_PARENT = "ba40abd8-023e-4b7d-a00d-cbcde6e8305c"
COPILOT_FORK = "ddc19ad7-052e-4b46-80eb-c4892aba417d"


@pytest.mark.parametrize(
    ("host", "name", "written", "parent"),
    [
        ("codex", CODEX_FORK, rows("codex-fork"), "01a2c206-c9eb-7980-b665-fae737ee4223"),
        ("codex", "another-session", rows("codex-fork"), ""),
        ("codex", "s", rows("codex-declines"), ""),
        ("qwen", "s", rows("qwen-fork"), "76577d03-837a-43d8-84e6-0a02acd1c25c"),
        ("qwen", "s", [rows("qwen-fork")[0] | {"forkedFrom": None}], ""),
        ("copilot", COPILOT_FORK, rows("copilot-fork")[1:], COPILOT_PARENT),
        ("copilot", COPILOT_PARENT, rows("copilot-fork")[:1], ""),
        ("gemini", "s", rows("gemini-declines"), ""),
    ],
)
def test_the_transcript_names_the_parent_at_the_start(tmp_path, host, name, written, parent):
    session = Replay(host, tmp_path)
    session.write(*written)
    event = session.event("session-start", session_id=name, sessionId=name)
    assert session.host.parent_of(event) == parent


@pytest.mark.parametrize("host", hosts.NAMES)
def test_a_session_with_no_transcript_has_no_parent(tmp_path, host):
    session = Replay(host, tmp_path)
    assert session.host.parent_of(session.event("session-start", source="startup")) == ""


@pytest.mark.parametrize(
    ("reason", "file", "has_parent"),
    [("fork", "pi-header", True), ("new", "pi-header", False), ("fork", "deleted", False)],
)
def test_pi_names_the_parents_file(tmp_path, reason, file, has_parent):
    session = Replay("pi", tmp_path)
    event = session.event("session-start", source=reason, forked_from=f"{FOLDER}/{file}.jsonl")
    assert session.host.parent_of(event) == (rows("pi-header")[0]["id"] if has_parent else "")


def listen(box, host):
    """Put a recorder in place of each hook. Returns a function that gives the events so far."""
    log = box.folder / "payloads"
    for hook in (box.home / ".local/share/memory-harness/hooks").iterdir():
        hook.write_text(f"#!/bin/sh\nprintf '%s %s\\n' {hook.name} \"$(cat)\" >> '{log}'\n")

    def events():
        lines = (line.partition(" ") for line in log.read_text().splitlines())
        return [hosts.load(host).parse(kind, json.loads(payload)) for kind, _, payload in lines]

    return events


def parents(events):
    starts = [event for event in events if event.kind == "session-start"]
    return [event.session for event in starts], [event.host.parent_of(event) for event in starts]


@pytest.mark.downloads
def test_the_script_for_pi_passes_on_a_forks_parent(box):
    client = pi.Pi(box)
    events = listen(box, "pi")
    client.run()
    client.run(arguments=("--fork", events()[0].session))
    (first, _), named = parents(events())
    assert named == ["", first]


@pytest.mark.downloads
def test_the_script_for_opencode_passes_on_a_decline_once_and_a_forks_parent(box):
    client = opencode.OpenCode(box)
    client.configure(permission={"bash": {"git commit *": "deny"}})
    events = listen(box, "opencode")
    client.run(opencode.shell("git commit -m Work"))
    client.run(arguments=("--continue", "--fork"))
    client.run(arguments=("--continue", "--fork"))
    (first, second, _), named = parents(events())
    assert named == ["", first, second]
    assert [(e.kind, e.declined) for e in events() if e.declined] == [
        ("stop", ["git commit -m Work"])
    ]
