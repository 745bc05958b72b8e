"""`history` with the real clients: what they save, what they let it run, and what they pass on."""

import re

import pytest

from tests.support import codex as codex_model
from tests.support import saved
from tests.support.claude import Claude, bash, say, script
from tests.support.codex import Codex

FULL_PATH = "~/.local/share/memory-harness/bin/memory-harness"


def denied(run):
    return [denial["tool_input"]["command"] for denial in run.results[0]["permission_denials"]]


@pytest.mark.parametrize("version", ["2.1.163", None])
def test_on_claude_code_history_needs_no_approval_and_no_spelling_of_hosts_gets_by(box, version):
    saved.Transcript(box).turn(saved.ONLY_IN_A_TRANSCRIPT)
    claude = Claude(box, version)
    harmless = ["", " --words", " --json --words", " --no-hosts --since 7d --words"]
    harmless = [f"memory-harness history{rest}" for rest in harmless]
    lines = harmless + saved.WITH_HOSTS + saved.WITH_BOTH
    run = claude.run(script(*map(bash, lines)), "go", tools="Read", mode="default")
    assert denied(run)[: len(saved.WITH_HOSTS)] == saved.WITH_HOSTS
    assert all("oldest first" in run.main[n].new for n in (1, 2, 4))
    assert "only one of --hosts" in run.main[-1].new
    assert saved.ONLY_IN_A_TRANSCRIPT not in run.main[-1].text


def a_long_past(box):
    transcript = saved.Transcript(box)
    transcript.turn(" ".join(f"w{n}x 商店" for n in range(3_000)))
    transcript.turn("\n".join(f"w{n}x" for n in range(3_000, 4_000)))
    return [f"w{n}x" for n in range(4_000)]


def next_command(told):
    found = re.search(r"next page, run:(?:\n|\\n)(.*?\+\d+)", told)
    return found[1] if found else ""


def test_on_claude_code_an_agent_that_follows_the_pages_reads_every_word_once(box, claude):
    said = a_long_past(box)

    def follow(request):
        return bash(next_command(request.new)) if next_command(request.new) else say()

    run = claude.run(script(bash("memory-harness history --words --hosts"), *[follow] * 9), "go")
    assert len(run.main) > 3
    assert re.findall(r"w\d+x", "".join(request.new for request in run.main)) == said


@pytest.mark.parametrize("version", ["0.169.1", None])
def test_on_codex_an_agent_that_follows_the_pages_reads_every_word_once(box, version):
    said = a_long_past(box)

    def follow(told):
        return codex_model.shell(next_command(told)) if next_command(told) else codex_model.say()

    first = codex_model.shell(f"{FULL_PATH} history --words --hosts")
    sent = Codex(box, version).run(first, *[follow] * 20)
    assert re.findall(r"w\d+x", "".join(sent.new)) == said


@pytest.mark.parametrize("version", ["2.1.163", None])
def test_claude_codes_transcripts_and_memory_are_found_under_a_long_and_odd_name(bare, version):
    root = bare.folder / ("😀é" + "long" * 50)
    (root / "cart").mkdir(parents=True)
    bare.sh("git init -q; mkdir .agent-memory", cwd=root)
    claude = Claude(bare, version)
    run = claude.run(script(), "Keep amounts in cents.", cwd=root)
    claude.run(script(), "Never push.", cwd=root / "cart")
    claude.run(script(), "Bill Acme first.")
    session = run.results[0]["session_id"]
    (transcript,) = bare.home.glob(f".claude/projects/*/{session}.jsonl")
    (transcript.parent / "memory/MEMORY.md").write_text("- Likes tea")
    found = bare.json("history", "--words", "--hosts", cwd=root)
    assert saved.texts(found) == ["Keep amounts in cents.", "Never push."]
    assert [file["text"] for file in found["memory"]] == ["- Likes tea"]


def test_a_session_and_its_fork_are_each_told_once_from_journal_and_transcript(box, claude):
    run = claude.run(script(), "Keep amounts in cents.", "/compact keep the tax", "Go on.")
    fork = ("--resume", run.results[0]["session_id"], "--fork-session")
    claude.run(script(), "Never push.", arguments=fork)
    found = box.json("history", "--words", "--hosts")
    assert [session["sources"] for session in found["sessions"]] == [["journal", "transcript"]] * 2
    assert saved.texts(found) == ["Keep amounts in cents.", "keep the tax", "Go on.", "Never push."]
