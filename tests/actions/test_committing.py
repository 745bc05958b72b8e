"""After success, failure or a kill, nothing of anyone else's has changed, and a repeat finishes."""

import os
import signal
import subprocess
import time

import psutil
import pytest

from tests.support.commits import KEY, begun, commits, committed, git_hook, last_commit, staged
from tests.support.sandbox import wait_until

HANDOFF = ("handoff", "--done", "Cart", "--next", "Tax", "-m", "Cart")
STALL = "touch ../stalled; while [ -e ../stalled -a ! -e ../go ]; do sleep 0.02; done"


@pytest.fixture(params=["nothing", "a file", "a file, beside a removal"])
def scene(request, library):
    """The agent has work to commit. The user has a draft, and may have staged something."""
    library.sh("echo 1 > VERSION; git add VERSION; git commit -qm v; echo draft >> docs/a.md")
    if request.param != "nothing":
        library.sh("echo staged >> old.py; git add old.py; echo more >> old.py")
    agent = begun(library)
    agent.write("cart.py")
    agent.write("app.py")
    agent.work = {"app.py", "cart.py"}
    if "removal" in request.param:
        agent.shell("git rm -q --cached docs/b.md")
        agent.work.add("docs/b.md")
    agent.theirs = users_part(library)
    return agent


def users_part(box):
    mine = "-- old.py docs/a.md VERSION"
    return box.sh(f"git diff --cached {mine}; git diff -- old.py docs/a.md")


def started(agent):
    return agent.box.spawn(
        *HANDOFF,
        env=agent.box.env | {"CLAUDE_CODE_SESSION_ID": agent.id},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def assert_finished(agent, *by_hooks):
    assert last_commit(agent.box) == {*agent.work, *by_hooks}
    assert users_part(agent.box) == agent.theirs and set(staged(agent.box)) <= {"M", "old.py"}
    assert agent.stop().context == ""


def test_what_a_hook_stages_is_committed_and_not_left_staged_in_reverse(scene):
    git_hook(scene.box, "echo 2 >> VERSION; echo tidy >> app.py; git add VERSION app.py")
    assert "VERSION" in scene.run(*HANDOFF)
    assert_finished(scene, "VERSION")


@pytest.mark.parametrize("hook", ["git add -u", "git add -A", "touch a.local; git add -f a.local"])
def test_a_hook_that_stages_what_is_not_the_agents_stops_the_commit(scene, hook):
    box, before = scene.box, commits(scene.box)
    box.write(".git/info/exclude", "*.local\n")
    git_hook(box, hook)
    assert "a git hook added" in scene.run(*HANDOFF, status=1)
    assert commits(box) == before and users_part(box) == scene.theirs
    assert "?? cart.py" in box.sh("git status --porcelain")


def test_a_secret_that_a_hook_writes_stops_the_commit(scene):
    git_hook(scene.box, f"echo {KEY} >> cart.py; git add cart.py; echo > cart.py")
    assert "cart.py is left uncommitted: it seems to hold a secret" in scene.run(*HANDOFF, status=1)
    assert KEY not in scene.box.sh("git log -p; git diff --cached")


def test_a_commit_that_fails_at_the_last_moment_leaves_nothing_staged(scene):
    before = staged(scene.box)
    git_hook(scene.box, "exit 1", "commit-msg")
    scene.run(*HANDOFF, status=1)
    assert staged(scene.box) == before


def test_a_lock_that_is_held_for_a_second_is_waited_for(scene):
    scene.box.sh("touch .git/index.lock; (sleep 1; rm .git/index.lock) >/dev/null 2>&1 &")
    scene.run(*HANDOFF)
    assert_finished(scene)


@pytest.mark.parametrize("whom", ["alone", "its group", "with git"])
@pytest.mark.parametrize("hook", ["pre-commit", "commit-msg", "post-commit"])
def test_after_a_kill_a_repeat_finishes_the_job(scene, hook, whom):
    box, before = scene.box, commits(scene.box)
    git_hook(box, "echo 2 >> VERSION; echo tidy >> app.py; git add VERSION app.py")
    with (box.root / ".git/hooks" / hook).open("a") as script:
        script.write(STALL + "\n")
    box.sh(f"chmod +x .git/hooks/{hook}")
    with started(scene) as process:
        wait_until((box.folder / "stalled").exists)
        children = psutil.Process(process.pid).children(recursive=True)
        if whom == "its group":
            os.killpg(process.pid, signal.SIGKILL)
        for doomed in [process, *(children if whom == "with git" else ())]:
            try:
                doomed.kill()
            except psutil.NoSuchProcess:
                continue
    (box.folder / "go").touch()
    if (hook, whom) == ("pre-commit", "alone") and "docs/b.md" not in scene.work:
        wait_until(lambda: "?? cart.py" in box.sh("git --no-optional-locks status --porcelain"))
    scene.step("Bash", {"command": "memory-harness handoff -m Cart"}, "Killed")
    assert box.sh("git diff --cached old.py docs/a.md") in scene.theirs
    scene.run(*HANDOFF)
    assert commits(box) == before + 1 and not (box.root / ".git/index.lock").exists()
    assert_finished(scene, "VERSION")


@pytest.mark.slow
@pytest.mark.parametrize("slow", ["filter", "hook"])
def test_a_commit_that_the_user_makes_meanwhile_is_kept(scene, slow):
    box = scene.box
    only_ours = f'[ -z "$GIT_EDITOR" ] || [ -n "$BY_HAND" ] || {{ {STALL}; }}'
    if slow == "filter":
        box.write(".git/info/attributes", "cart.py filter=slow\n")
        box.sh('git config filter.slow.clean "$FILTER"', FILTER=f"{only_ours}; cat")
    else:
        git_hook(box, only_ours)
    with started(scene) as process:
        wait_until((box.folder / "stalled").exists)
        users = box.sh("git commit -qm mine docs/a.md && git rev-parse HEAD || true", BY_HAND="1")
        (box.folder / "go").touch()
        said = process.communicate()[0]
    if process.returncode:
        assert "someone else committed" in said
        scene.run(*HANDOFF)
    assert last_commit(box) == scene.work and "draft" in box.read("docs/a.md")
    assert ("draft" in box.sh("git show HEAD:docs/a.md")) == bool(users)


def test_it_does_not_wait_for_what_a_hook_leaves_running(library):
    agent = begun(library)
    agent.write("cart.py")
    git_hook(library, f"({STALL}) &", "post-commit")
    with started(agent) as process:
        try:
            assert "Committed" in process.communicate(timeout=60)[0]
        finally:
            (library.folder / "go").touch()


@pytest.mark.parametrize("last", ["the agent's", "the user's"])
def test_no_commit_is_ever_amended(library, last):
    agent = begun(library)
    agent.write("cart.py")
    agent.commit()
    if last == "the user's":
        library.sh("echo mine >> lib.py; git commit -qam mine")
        agent.shell("git commit -qm again || true")
    head = library.sh("git rev-parse HEAD")
    agent.handoff()
    assert library.sh("git rev-parse HEAD^") == head and committed(library) == ["PROGRESS.md"]


def test_after_a_push_it_says_that_its_own_commit_is_not_pushed(library):
    library.sh("git init -q --bare ../far; git remote add origin ../far")
    agent = begun(library)
    agent.write("cart.py")
    agent.shell("git add cart.py && git commit -qm cart && git push -q origin main")
    assert "handoff --done" in agent.stop().context
    assert "This commit is not pushed." in agent.handoff()


@pytest.mark.parametrize("user_has_staged", [False, True])
def test_a_staged_mode_counts_where_the_disk_keeps_none(library, user_has_staged):
    library.sh("git config core.fileMode false")
    if user_has_staged:
        library.sh("echo mine >> old.py; git add old.py")
    agent = begun(library)
    agent.shell("git update-index --chmod=+x lib.py")
    agent.handoff()
    assert library.sh("git ls-tree HEAD lib.py").startswith("100755")
    assert staged(library) == (["M", "old.py"] if user_has_staged else [])


def test_the_message_is_kept_as_it_is_but_for_secrets(library):
    library.sh("git config commit.verbose true; git config commit.template app.py")
    agent = begun(library)
    agent.write("cart.py")
    agent.run("handoff", "--done", "A", "-m", "#12: cart $(x)", "-m", f"# Uses {KEY}")
    assert library.sh("git log -1 --format=%B") == "#12: cart $(x)\n\n# Uses [redacted]\n\n"


def test_the_first_commit_of_a_repository_can_be_a_handoff(library):
    library.sh("git checkout -q --orphan new; git rm -rq --cached .; git add old.py")
    time.sleep(0.05)
    agent = begun(library)
    agent.write("cart.py")
    agent.handoff("cart.py")
    assert last_commit(library) == {"cart.py"} and staged(library) == ["A", "old.py"]
