import os
import time

import pytest

from tests.support.sandbox import progress

STATE = ".agent-memory/state"
PRIVATE = 'The client is "Zebrafish" 有限公司, never name them'


def holders(box, word="zebrafish"):
    folders = (box.root / STATE, box.root / ".git/memory-harness-journals")
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return sorted(path.name for path in paths if word.encode() in path.read_bytes().lower())


@pytest.fixture
def spread(box, agent):
    """The words reach every kind of copy, and are then taken out of the user's own file."""
    agent.prompt(f"{PRIVATE}. Keep amounts in cents.")
    agent.step("Bash", {"command": "pytest -k zebrafish"}, "1 passed")
    agent.checkpoint(f"{PRIVATE}.")
    box.cli("verify", "--", "echo", f"{PRIVATE}.")
    agent.commit()
    agent.stop()
    agent.end("clear")
    box.agent().start("clear")
    box.cli("recall", "zebrafish")
    box.cli("report")
    box.write("PROGRESS.md", progress())
    assert len(holders(box)) > 9
    return agent


@pytest.mark.parametrize("how", ["--matching", "--session", "--all"])
def test_after_forget_no_file_of_the_state_holds_the_text(box, spread, how):
    value = {"--matching": ["zebraFISH"], "--session": [spread.id[:8]], "--all": []}[how]
    assert "also in" not in box.cli("forget", how, *value, "--yes")
    assert holders(box) == []
    assert ("amounts in cents" in box.cli("journal")) == (how == "--matching")
    assert "never name them" not in box.cli("journal") and box.json("status")["checkpoint"]
    assert box.json("recall", "zebrafish") == [] and holders(box) == []


def test_forget_leaves_other_sessions_alone_and_names_the_users_own_files(box, agent):
    other = box.agent()
    other.prompt("Keep amounts in cents, in every table.")
    agent.prompt("Keep amounts in cents, in every table.")
    box.cli("forget", "--session", agent.id, stdin="y\n")
    assert "in cents" in box.cli("journal", "--session", other.id)
    assert "No journal has" in box.cli("journal", "--session", agent.id, status=1)
    assert "also in PROGRESS.md" in box.cli("forget", "--matching", "the  shop", "--yes")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 2, "Give one of"),
        (["--all", "--matching", "x"], 2, "Give one of"),
        (["--matching", " ", "--yes"], 2, "no text"),
        (["--session", "", "--yes"], 1, "No journal has"),
        (["--all"], 1, "add --yes"),
    ],
)
def test_an_unclear_or_unconfirmed_forget_removes_nothing(box, agent, arguments, status, words):
    assert words in box.cli("forget", *arguments, status=status)
    assert "> Do it." in box.cli("journal")


def test_with_requests_off_no_word_reaches_the_disk(box, agent):
    box.configure("bundle.requests = false")
    agent.prompt("zebrafish")
    asked = {"questions": [{"question": "zebrafish?"}]}
    agent.step("AskUserQuestion", asked, 'The user answered: "zebrafish?"="zebrafish"')
    agent.step("TodoWrite", {"todos": [{"content": "zebrafish"}]})
    for _ in range(3):
        agent.step("Bash", {"command": "pytest -k zebrafish"}, "Exit code 1\nzebrafish")
    agent.compact("manual", custom_instructions="zebrafish")
    agent.stop("zebrafish", session_crons=[{"prompt": "zebrafish"}])
    box.cli("report")
    assert holders(box) == [] and box.json("status")["verification"]["command"] == "pytest"


def test_the_words_are_for_their_owner_alone_out_of_git_and_expire(box, agent):
    agent.prompt(f"zebrafish ghp_{'a1' * 20}")
    (hit,) = box.json("recall", "zebrafish")
    assert hit["text"].endswith("the user] zebrafish [redacted]")
    other = box.agent()
    assert "zebrafish" not in other.prompt("What about zebrafish?").raw
    for session in (agent, other):
        session.end()  # One that still runs is kept.
    box.cli("report")
    paths = [p for p in box.root.rglob("*") if p.name in holders(box)]
    assert len(paths) == 4 and {path.stat().st_mode & 0o777 for path in paths} == {0o600}
    assert box.sh("git status --porcelain") == ""
    for path in box.root.rglob("sessions/*"):
        os.utime(path, (time.time() - 31 * 86400,) * 2)
    box.cli("gc")
    assert holders(box) == []


def test_the_report_shows_what_was_given_back_and_what_was_left_out(box, agent):
    agent.prompt("Is <b>this</b> slow?")
    agent.stop()
    agent.prompt(" ".join(f"Never touch part {chr(0x4E00 + n)}." for n in range(400)))
    agent.start("compact")
    box.cli("report")
    page = box.read(f"{STATE}/report.html")
    assert "1 whole, 1 in part, 1 left out" in page and "left out</strong> Is &lt;b&gt;this" in page
