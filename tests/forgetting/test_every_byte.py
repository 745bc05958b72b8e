"""A marker goes in by every way that takes text. After `forget`, no byte of ours holds it."""

import re
import subprocess
from pathlib import Path

import click
import pytest

from memory_harness.cli.main import main
from memory_harness.mcp_server import Tools
from memory_harness.project.project import Project
from memory_harness.rules import places
from memory_harness.state import kinds, store_files
from memory_harness.state.store import Store
from tests.support.sandbox import QuickAgent

MARKER = "Zebrafish"
OURS_IN_GIT = {"memory-harness", "memory-harness-rules", "memory-harness-journals"}
SET_UPS = {"default": (), "per branch": (), "private": ("--private",)}
# In order. {} is the marker.
COMMANDS = [
    ["checkpoint", "--goal", "Goal {}", "--done", "Done {}", "--next", "Next {}"],
    ["checkpoint", "--constraint", "Keep {}", "--blocker", "Blocked by {}"],
    ["decide", "Use {}", "--why", "{}", "--rejected", "{}: no", "--constraint", "Only {}"],
    ["decide", "Other", "--why", "w", "--rejected", "r: no", "--keywords", "{}"],
    ["remember", "lesson", "Lesson {}", "--keywords", "{}"],
    ["remember", "preference", "Prefer {}", "--user"],
    ["freeze", "app.py", "--why", "For {}"],
    ["rule", "add", "Ask {}", "--why", "{}", "--command", "mail {}"],
    ["rule", "add", "Greet {}", "--local"],
    ["rule", "add", "Thank {}", "--user"],
    ["task", "add", "Task {}", "--accept", "Has {}"],
    ["task", "edit", "{task}", "--title", "Task {} again", "--accept", "Still {}"],
    ["config", "set", "verify.command", "echo {}"],
    ["trust"],
    ["verify"],
    ["verify", "--", "echo", "{}"],
    ["skill", "new", "mail", "--description", "{}", "--step", "{}", "--template", "{}"],
    ["handoff", "--done", "Sent {}", "--next", "Bill {}", "-m", "Work for {}"],
    ["checkpoint", "--no-commit", "{} reviews first"],
    ["recall", "{}"],
    ["boot"],
    ["report"],
]
# Their text names a thing, and is not kept as words.
TAKE_NO_TEXT = {
    *("init", "install", "uninstall", "doctor", "demo", "status", "statusline", "watch", "mcp"),
    *("decisions", "journal", "history", "forget", "drill", "gc", "restore", "merge-driver"),
}


def test_every_command_is_either_given_the_marker_or_known_to_take_no_text():
    names = set(main.list_commands(click.Context(main)))
    assert names == {command[0] for command in COMMANDS} | TAKE_NO_TEXT


def plant_by_hooks(agent):
    agent.prompt(f"Bill {MARKER}. Keep amounts in cents.", prompt_id="1")
    agent.prompt(f"And thank {MARKER}.", prompt_id="1")
    asked = {"questions": [{"question": f"{MARKER}?"}]}
    agent.step("AskUserQuestion", asked, f'The user answered: "{MARKER}?"="{MARKER}"')
    rejected = "The user doesn't want to proceed with this tool use. the user said:\n"
    agent.step("Bash", {"command": f"mail {MARKER}"}, f"{rejected}Not to {MARKER}")
    agent.step("ExitPlanMode", {"plan": f"1. {MARKER}"}, "User has approved your plan.")
    agent.step("TodoWrite", {"todos": [{"content": MARKER}]})
    for _ in range(3):
        agent.step("Bash", {"command": f"pytest -k {MARKER}"}, f"Exit code 1\nFAILED {MARKER}")
    agent.write("cart.py")
    agent.compact("manual", custom_instructions=MARKER)
    agent.compact("manual", custom_instructions=MARKER)
    assert MARKER in agent.start("compact").journal


def plant(box, agent):
    plant_by_hooks(agent)
    for command in COMMANDS:
        tasks = box.json("task", "list", cwd=agent.cwd) if "{task}" in command else [{"id": ""}]
        agent.run(*(word.format(MARKER, task=tasks[0]["id"]) for word in command))
    progress = Path(Project(str(agent.cwd)).locations.progress().path)
    progress.write_text(f"{progress.read_text()}\n## Uncommitted\n- cart.py: {MARKER}\n")
    agent.step("Edit", {"file_path": str(progress)})
    agent.stop(f"Billed {MARKER}.", session_crons=[{"prompt": MARKER}])
    agent.prompt(f"What about {MARKER}?")
    # As an editor on Windows saves it, with a secret, and then replaced.
    saved = progress.read_text()
    progress.write_bytes(f"{saved}\nghp_{'a1' * 20} {MARKER}\n".encode("utf-16"))
    box.cli("restore", cwd=agent.cwd)
    agent.fire("interrupt")


def holding(box):
    """But for git's own records, and the transcripts that the test writes."""
    needles = [MARKER.lower().encode(codec) for codec in ("utf-8", "utf-16-le")]
    found = []
    for path in box.folder.rglob("*"):
        is_ours = OURS_IN_GIT & set(path.parts)
        is_gits = ".git" in path.parts and not is_ours
        if is_gits or path.parent == box.folder or not path.is_file():
            continue
        content = path.read_bytes().lower()
        if any(needle in content for needle in needles):
            found.append(path)
    return sorted(found)


def set_up(bare, name):
    bare.cli("install", *SET_UPS[name])
    if name == "per branch":
        bare.cli("config", "set", "memory.per_branch", "true")
    bare.cli("checkpoint", "--goal", "Ship the shop.", "--next", "Write the cart.")
    bare.commit()
    bare.sh("git worktree add -q ../tree -b side")
    if name == "private":
        bare.cli("install", "--private", cwd=bare.folder / "tree")
    return bare


@pytest.mark.slow
@pytest.mark.parametrize("planted_in", ["the main checkout", "a worktree"])
@pytest.mark.parametrize("name", SET_UPS)
def test_forget_names_every_file_of_the_users_and_leaves_no_other(bare, name, planted_in):
    box = set_up(bare, name)
    agent = QuickAgent(box)
    agent.start()
    agent.prompt(f"Work for {MARKER}.")
    if planted_in == "a worktree":
        agent.cwd = box.folder / "tree"
    plant(box, agent)
    tools = Tools(lambda: Project(str(agent.cwd)))
    tools.checkpoint(done=(f"Over MCP {MARKER}",))
    tools.recall(MARKER)

    stored = []
    for store in (Store(str(agent.cwd)), box.project.journals):
        names = store_files.everything(store)
        assert [name for name in names if not kinds.kind_of(name)] == []
        with_marker = holding(box)
        stored += [name for name in names if Path(store.path(name)) in with_marker]
    with_text = {kind for kind in kinds.ALL if kind.text != "none"}
    unplanted = {
        kinds.TEMPORARY,
        kinds.FOREIGN_LEDGER,
        kinds.LOST_IN_MERGE,
        kinds.kind_of("private.partial/"),
    }
    assert {
        kind.pattern for kind in with_text - unplanted - set(map(kinds.kind_of, stored))
    } == set()

    local_rules = Path(places.local(box.project).path)
    said = box.cli("forget", "--matching", MARKER.upper(), "--yes")
    listed = re.search(r"also in (.*)\. Take it out", said, re.S)[1].split(", ")
    named = sorted(box.root / path for path in listed)
    assert named == [p for p in holding(box) if ".git" not in p.parts or p == local_rules]

    for path in named:
        path.write_text(path.read_text().replace(MARKER, "Someone"))
    assert "also in" not in box.cli("forget", "--matching", MARKER, "--yes")
    assert holding(box) == []

    agent.cwd = box.root
    heard = agent.prompt("Go on.").raw + agent.start("compact").journal + box.cli("boot")
    assert "Keep amounts in cents." in heard and MARKER not in heard


@pytest.mark.parametrize("asked_in", range(3))
def test_words_are_forgotten_in_every_project_that_they_passed_through(box, agent, asked_in):
    projects = [box.root, box.folder / "second", box.folder / "third"]
    agent.prompt(f"Never name {MARKER} in public.")
    for project in projects[1:]:
        subprocess.run(["git", "clone", "-q", box.root, project], env=box.env, check=True)
        agent.cwd = project
        agent.read()
    box.cli("forget", "--all", "--yes", cwd=projects[asked_in])
    assert holding(box) == []


def test_words_that_went_along_into_another_project_are_forgotten_there(box, agent):
    other = box.folder / "other"
    subprocess.run(["git", "clone", "-q", box.root, other], env=box.env, check=True)
    agent.prompt(f"Never name {MARKER} in public.")
    agent.cwd = other
    agent.read()
    neighbour = box.agent()
    neighbour.cwd = other
    neighbour.prompt("Keep amounts in cents.")
    box.cli("forget", "--all", "--yes")
    assert holding(box) == []
    assert "in cents" in box.cli("journal", "--session", neighbour.id, cwd=other)
