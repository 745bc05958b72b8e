"""The MCP server, as a process, with the SDK's client and with the real Claude Code."""

import asyncio
import json
import re
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.support.claude import Claude, script, use
from tests.support.rules import RULES, add
from tests.support.sandbox import progress
from tests.support.secrets import PASSWORD

SERVER = ["-I", "-m", "memory_harness", "mcp"]


def calls(box, *wanted):
    """From another folder, as a desktop client starts it. Returns the tools and the results."""
    arguments = [*SERVER, "--project", str(box.root)]
    server = StdioServerParameters(
        command=sys.executable, args=arguments, env=box.env, cwd=box.home
    )

    async def session():
        async with Client(server) as client:
            tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            return tools, [await client.call_tool(name, given) for name, given in wanted]

    return asyncio.run(session())


@pytest.mark.slow
def test_the_tools_do_what_the_commands_do_and_neither_commit_nor_run_anything(box):
    box.configure("[verify]", 'command = "touch ran"', "at_start = true")
    box.cli("trust")
    head, token = box.sh("git rev-parse HEAD"), f"ghp_{'a1' * 20}"
    choice = {"title": "SQLite", "why": token, "rejected": ["Redis: big"], "keywords": ["store"]}
    tools, results = calls(
        box,
        ("decide", choice),
        ("remember", {"kind": "lesson", "text": "Set TZ=UTC"}),
        ("remember", {"kind": "lesson", "text": "Set TZ=UTC"}),
        ("checkpoint", {"done": ["Cart"], "next": "Add tax", "constraints": ["Cents only"]}),
        ("recall", {"query": "store"}),
        ("boot", {}),
    )
    assert {"boot", "recall", "checkpoint", "decide", "remember"} < set(tools)
    harmless = {name for name, hints in tools.items() if not hints.destructive_hint}
    assert harmless == {"boot", "recall", "rule_list", "remember"}
    *_, twice, sealed, found, bundle = (result.content[0].text for result in results)
    assert twice.startswith("Not added") and "Redis: big" in found
    assert sealed == f"Sealed checkpoint {box.json('status')['checkpoint']['id']}"
    assert all(words in bundle for words in ("Add tax", "Cents only", "Redis: big", "TZ=UTC"))
    assert "memory-harness handoff" not in bundle and token not in box.read("DECISIONS.md")
    assert box.sh("git rev-parse HEAD") == head and not (box.root / "ran").exists()


@pytest.mark.slow
def test_rules_are_added_listed_replaced_and_dropped(box, agent):
    old, other = add(box, "Old"), add(box, "Other")
    amend = {"text": "Never amend", "command": ["git commit --amend"], "then": "deny"}
    _, results = calls(
        box,
        ("rule_add", amend | {"replaces": old}),
        ("rule_add", {"text": "Mine", "local": True}),
        ("checkpoint", {"rules": ["Cents"]}),
        ("rule_drop", {"id": other}),
        ("rule_add", {"text": "Nothing", "command": ["*"]}),
        ("rule_list", {}),
    )
    *_, refused, listed = (result.content[0].text for result in results)
    assert "An example" in refused and [r.is_error for r in results].count(True) == 1
    assert all(words in listed for words in ("Never amend", "Mine", "Cents"))
    assert not any(words in listed for words in ("Old", "Other", "Nothing"))
    assert "Mine" not in box.read(RULES) and agent.before("git commit --amend").decision == "deny"


@pytest.mark.slow
def test_bad_input_is_an_error_that_names_its_cause_and_changes_nothing(box):
    choice = {"title": "T", "why": "w", "rejected": ["r"]}
    wrong = {
        "rejected": ("decide", choice | {"rejected": []}),
        "No decision has the id D-9": ("decide", choice | {"supersedes": "D-9"}),
        "no argument constraint. It takes done,": ("checkpoint", {"constraint": ["c"]}),
        "no text": ("checkpoint", {"next": " "}),
        "'lesson' or 'preference'": ("remember", {"kind": "rule", "text": "x"}),
    }
    for cause, result in zip(wrong, calls(box, *wrong.values())[1], strict=True):
        assert result.is_error and cause in result.content[0].text
    assert box.sh("git status --porcelain") == ""


@pytest.mark.slow
def test_an_error_names_the_tools_arguments_and_keeps_the_users_words(box):
    add(box, "Old --command docker")
    wrong = {
        "either `finished` or `next`": ("checkpoint", {"finished": True, "next": "Tax"}),
        "`then` needs a trigger": ("rule_add", {"text": "New", "then": "deny"}),
        "with `replaces` R-": ("rule_add", {"text": "Old", "command": ["podman"]}),
        '"a --user; b"': ("rule_add", {"text": "New", "command": ["a --user; b"]}),
        "`rule_list` shows": ("rule_drop", {"id": "R-000000"}),
        "`keywords` holds": ("remember", {"kind": "lesson", "text": "x", "keywords": ["\a"]}),
    }
    for cause, result in zip(wrong, calls(box, *wrong.values())[1], strict=True):
        words = result.content[0].text
        assert result.is_error and cause in words
        assert "--" not in re.sub('"[^"]*"', "", words) and "memory-harness" not in words


@pytest.mark.slow
def test_boot_names_the_tools_arguments_and_keeps_the_users_words(box):
    box.sh("git switch -qc cart")
    agents = {goal: box.agent() for goal in ("Add the cart", "Document --finished")}
    for goal, agent in agents.items():
        agent.start()
        agent.prompt()
        agent.run("checkpoint", "--goal", goal, "--next", "Test it")
    for agent in agents.values():
        agent.end()
    box.commit()
    box.sh("git switch -q main && git merge -q --no-ff --no-edit cart")
    words = calls(box, ("boot", {}))[1][0].content[0].text
    assert "pass `finished`" in words and "`goal` with a goal's words" in words
    assert "Document --finished" in words
    assert not re.search(r"--\w", words.replace("Document --finished", ""))


@pytest.mark.slow
def test_no_result_and_no_error_holds_a_secret(box):
    setting = f"DB_PASSWORD={PASSWORD}"
    box.write("PROGRESS.md", progress(f"Connect with {setting}"))
    box.write(".agent-memory/notes/db.md", f"Kestrel connects with {setting}")
    choice = {"title": "T", "why": "w", "rejected": ["r"], "supersedes": setting}
    _, results = calls(
        box,
        ("boot", {}),
        ("recall", {"query": "kestrel"}),
        ("decide", choice),
        ("checkpoint", {setting: "x"}),
        ("checkpoint", {"done": setting}),
    )
    said = [result.content[0].text for result in results]
    assert all("DB_PASSWORD=[redacted]" in words for words in said[:4])
    assert not any(PASSWORD in words for words in said)


@pytest.mark.slow
def test_a_folder_without_memory_is_named(bare):
    (result,) = calls(bare, ("boot", {}))[1]
    assert result.is_error and "Run `memory-harness init`" in result.content[0].text


def test_without_the_extra_it_says_how_to_get_it(box):
    code = "import sys; sys.modules['mcp'] = None; from memory_harness.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "mcp"], env=box.env, capture_output=True)
    assert (done.returncode, done.stdout) == (1, b"") and b"./install.sh --mcp" in done.stderr


@pytest.mark.downloads
def test_claude_code_with_no_hooks_and_no_shell_uses_it(bare):
    bare.cli("init")
    bare.write("PROGRESS.md", progress())
    servers = {"mcpServers": {"memory": {"command": sys.executable, "args": SERVER}}}
    steps = use("mcp__memory__boot", {}), use("mcp__memory__checkpoint", {"next": "Add tax"})
    arguments = ("--mcp-config", json.dumps(servers))
    run = Claude(bare).run(script(*steps), "Go", tools="mcp__memory", arguments=arguments)
    assert run.told("Write the cart.") == [1] and run.told("Sealed checkpoint") == [2]
    assert bare.json("status")["next"] == "Add tax"
