"""Hooks of one session that run at once, with the overlap forced so that luck plays no part."""

import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

from tests.support.sandbox import wait_until

STALLING_GIT = """#!/bin/sh
if mkdir "${{0%/*}}/stalled" 2>/dev/null; then
    until [ -e "${{0%/*}}/go" ]; do sleep 0.02; done
fi
exec {git} "$@"
"""


def overlapping(agent, first, others):
    """Stall `first` in git, and run `others` to their end meanwhile."""
    folder, path = agent.box.folder / "bin", agent.env["PATH"]
    folder.mkdir()
    (folder / "git").write_text(
        STALLING_GIT.format(git=shlex.quote(shutil.which("git", path=path)))
    )
    (folder / "git").chmod(0o755)
    agent.env["PATH"] = f"{folder}:{path}"
    with ThreadPoolExecutor(1 + len(others)) as pool:
        try:
            runs = [pool.submit(first)]
            wait_until((folder / "stalled").exists)
            runs += [pool.submit(other) for other in others]
            wait(runs[1:])
        finally:
            (folder / "go").touch()
    replies = [run.result() for run in runs]
    assert not any("Another process holds" in reply.notice for reply in replies)
    return replies


def test_edits_that_subagents_report_during_another_hook_are_all_named_at_the_stop(agent):
    names = ["cart.py", "tax.py", "stock.py"]
    edits = [partial(agent.write, name, agent_id=name) for name in names]
    request, *_ = overlapping(agent, partial(agent.read, tokens=130_000), edits)
    assert "checkpoint" in request.context
    refusal = agent.stop().context
    assert [name for name in names if name in refusal] == names


def test_stops_at_once_are_refused_no_more_often_than_the_limit(agent):
    agent.write("cart.py")
    replies = overlapping(agent, agent.stop, [agent.stop] * 3)
    assert sum("cart.py" in reply.context for reply in replies) == 3


def test_an_edit_is_noted_while_a_subagents_failed_read_waits_for_git(agent):
    missing = {"file_path": str(agent.cwd / "ap.py")}
    read = partial(agent.step, "Read", missing, "File does not exist.", agent_id="helper")
    overlapping(agent, read, [partial(agent.write, "cart.py")])
    assert "does not cover cart.py" in agent.stop().context


def test_what_another_hooks_look_took_on_is_not_overwritten(agent):
    def edit_and_look():
        agent.write("cart.py")
        return agent.compact("auto", agent_id="helper")

    overlapping(agent, partial(agent.compact, "auto", agent_id="other"), [edit_and_look])
    assert "does not cover cart.py" in agent.stop().context


def after_git_has_answered(agent, first, meanwhile):
    folder = agent.box.folder / "late"
    folder.mkdir()
    real, place = shutil.which("git"), shlex.quote(str(folder))
    held = f'{real} "$@"; touch {place}/in; until [ -e {place}/go ]; do sleep 0.02; done; exit'
    (folder / "git").write_text(
        f'#!/bin/sh\ncase "$*" in *status*) mkdir {place}/once 2>&- && {{ {held}; }};; esac\n'
        f'exec {real} "$@"\n'
    )
    (folder / "git").chmod(0o755)
    agent.env["PATH"] = f"{folder}:/usr/bin:/bin"
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(first)
        wait_until((folder / "in").exists)
        meanwhile()
        (folder / "go").touch()
        return running.result()


def test_a_shell_edit_that_is_reported_during_a_stop_is_gated(agent):
    agent.prompt()
    edit = partial(agent.shell, "echo >> app.py", agent_id="s")
    assert "does not cover app.py" in after_git_has_answered(agent, agent.stop, edit).context


def test_a_read_during_a_stop_does_not_make_the_users_next_edit_the_agents(box, agent):
    agent.prompt()
    agent.write("app.py")
    box.sh("git checkout -q app.py")
    after_git_has_answered(agent, agent.stop, partial(agent.read, agent_id="s"))
    box.sh("echo >> app.py")
    agent.prompt()
    assert agent.stop().context == ""
