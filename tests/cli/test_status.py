import json
import os
import pty
import subprocess
import sys
import unicodedata

import click
import pytest

from memory_harness.cli.main import main
from tests.support.sandbox import progress


def on_a_terminal(box, *command, **env):
    ours, theirs = pty.openpty()
    box.spawn(*command or ["status"], stdout=theirs, env=box.env | env).wait()
    try:
        return os.read(ours, 65536).decode()
    finally:
        os.close(ours)
        os.close(theirs)


def test_status_says_whether_a_stop_would_pass_and_changes_nothing(box, agent):
    agent.write("cart.py", tokens=130_000)
    status = box.json("status")
    assert status["stop"] == {"passes": False, "reason": "dirty and stale"}
    assert (status["gauge"]["tokens"], status["gauge"]["threshold"]) == (130_000, 120_000)
    assert (status["dirty"], [s["id"] for s in status["sessions"]]) == (["cart.py"], [agent.id])
    assert "[############|#.......] 65% of 200,000" in box.cli("status")
    assert "cart.py" in agent.stop().context


def test_a_process_that_took_over_a_dead_sessions_number_is_not_the_session(box, agent):
    path = f".agent-memory/state/sessions/{agent.id}.json"
    box.sh(f"""sed -i 's/"seen":[0-9.]*/"seen":1000.0/' {path}""")
    assert box.json("status")["sessions"] == []


@pytest.mark.slow
def test_colour_on_a_terminal_but_not_in_a_pipe_or_with_no_color(box):
    assert "\x1b[32m" in on_a_terminal(box)
    assert "\x1b" not in on_a_terminal(box, NO_COLOR="1")
    assert b"\x1b" not in box.spawn("status", stdout=subprocess.PIPE).communicate()[0]


def test_chinese_text_wraps_by_columns(box):
    box.write("PROGRESS.md", progress("修好购物车" * 10))
    shown = on_a_terminal(box, COLUMNS="40", NO_COLOR="1")
    lines = [line for line in shown.splitlines() if not line.isascii()]
    widths = [sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines]
    assert widths == [40, 40, 40, 28] and all(line[11] == " " != line[12] for line in lines)


def test_a_pipe_gets_whole_lines_and_brackets_and_colons_stay_as_written(box):
    step = f"Run `pytest {'tests/cart/' * 12}test_it.py -q` [bold]now[/bold] [/x] :smile:"
    box.write("PROGRESS.md", progress(step))
    assert f"Next step   {step}\n" in box.cli("status", COLUMNS="40", FORCE_COLOR="1")
    assert f"hooks in {box.root}/.claude/settings.json\n" in box.cli("doctor", COLUMNS="40")


@pytest.mark.slow
def test_lists_and_doctor_wrap_on_a_terminal_beside_their_labels(box):
    box.cli("task", "add", "Refuse expired codes at checkout")
    narrow = {"COLUMNS": "40", "NO_COLOR": "1"}
    assert on_a_terminal(box, "task", "list", **narrow).splitlines() == [
        "T1      open   Refuse expired codes at",
        "               checkout",
    ]
    assert max(map(len, on_a_terminal(box, "doctor", **narrow).splitlines())) <= 40


@pytest.mark.parametrize(
    "command", ["recall cart", "checkpoint --next Test", "decide A --why B --rejected C"]
)
def test_the_commands_that_agents_run_most_import_no_library_for_display(box, command):
    imported = box.sh(f"'{sys.executable}' -I -X importtime -m memory_harness {command} 2>&1")
    names = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "click" in names and not names & {"rich", "jinja2", "yaml"}


def every_command(group=main, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        yield (*path, name)
        if isinstance(command := group.get_command(context, name), click.Group):
            yield from every_command(command, (*path, name))


@pytest.mark.parametrize("path", list(every_command()), ids=" ".join)
def test_every_command_has_help_with_an_example(bare, path):
    assert f"memory-harness {' '.join(path)}" in bare.cli(*path, "--help").partition("Example:")[2]


def test_the_shell_completes_commands_and_the_version_is_shown(box):
    asking = "_MEMORY_HARNESS_COMPLETE=bash_complete COMP_WORDS='memory-harness che' COMP_CWORD=1"
    assert (
        box.sh(f"{asking} ~/.local/share/memory-harness/bin/memory-harness") == "plain,checkpoint\n"
    )
    assert box.cli("--version").startswith("memory-harness, version ")


def change_a_frozen_file(box, agent):
    box.write(".agent-memory/boot/90-freeze.md", "- `app.py`")
    box.commit()
    agent.prompt()
    agent.shell("echo changed >> app.py")
    agent.checkpoint()
    agent.commit()


def leave_a_secret(box, agent):
    agent.shell(f"echo ghp_{'a1' * 20} >> .agent-memory/lessons.md")


def go_on_after_a_background_agent(box, agent):
    agent.write("cart.py")
    agent.stop(background_tasks=[{"type": "agent", "status": "running"}])
    agent.read()


def plan_with_stale_work(box, agent):
    agent.write("cart.py")
    agent.mode = "plan"
    agent.read()


@pytest.mark.parametrize(
    ("situation", "passes"),
    [
        (change_a_frozen_file, False),
        (leave_a_secret, False),
        (go_on_after_a_background_agent, False),
        (plan_with_stale_work, True),
    ],
)
def test_status_and_stop_give_one_answer(box, agent, situation, passes):
    situation(box, agent)
    for expected in (passes, None):
        foreseen = box.json("status")["stop"]
        assert foreseen["passes"] == (not agent.stop().context) and expected in (
            None,
            foreseen["passes"],
        )
    log = box.read(".agent-memory/state/events.jsonl").splitlines()
    assert json.loads(log[-1])["reason"] == foreseen["reason"]
