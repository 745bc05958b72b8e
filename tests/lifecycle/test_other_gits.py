"""The tests of whose change is whose, where git stores or converts things in another way."""

import os

import pytest

from tests.lifecycle import test_stop
from tests.support import clients
from tests.support.sandbox import Sandbox

SETTINGS = {
    "reftable": "[init]\ndefaultRefFormat = reftable\n",
    "autocrlf": "[core]\nautocrlf = true\nsafecrlf = false\n",
    "a clean filter": '[filter "mark"]\nclean = sed s/^/+/\nsmudge = sed s/^+//\n',
}


NEWER_GIT = pytest.param("reftable", marks=pytest.mark.downloads)


@pytest.fixture(params=[NEWER_GIT, "autocrlf", "a clean filter", "a trimmed reflog"])
def box(request, tmp_path):
    path = f"{clients.conda('git') / 'bin'}:" if request.param == "reftable" else ""
    box = Sandbox(tmp_path, gitconfig=SETTINGS.get(request.param, ""), path=path)
    box.write(".git/info/attributes", "*.py filter=mark\n")
    box.sh("git add --renormalize .")
    box.installed()
    if request.param == "reftable":
        assert os.path.isdir(box.root / ".git/reftable")
    if request.param == "a trimmed reflog":
        # Every command of the agent's ends by trimming these, as git 2.56 does on a commit.
        box.sh("git reflog expire --expire=now --all")
        box.sh(
            "for n in $(seq 15); do git checkout -qB old; git checkout -q main; done",
            GIT_COMMITTER_DATE=OLD,
        )
        box.after_shell = "git reflog expire --all"
    return box


OLD = "2020-01-01T00:00:00"
CHOSEN = """committing_a_checkpoint work_after_the_checkpoint work_committed_on_another
    what_git_brings stashing_ones_own no_refusal_during_a_merge amending_and_squashing
    edits_not_yet_looked_at a_pull_over shell_work_survives committing_checkpointed_work""".split()
for name in CHOSEN:
    (test,) = (known for known in vars(test_stop) if known.startswith(f"test_{name}"))
    globals()[test] = getattr(test_stop, test)


def test_no_refusal_while_a_cherry_pick_waits(box, agent):
    box.sh("for b in a b; do git checkout -qb $b main; echo $b > app.py; git commit -qam $b; done")
    agent.prompt()
    agent.write("cart.py")
    agent.shell("! git cherry-pick a")
    assert agent.stop().context == ""


def test_work_is_found_behind_many_moves_of_head(agent):
    agent.shell("git checkout -qb f; echo > f.py; git add .; git commit -qm f; git checkout -q -")
    agent.shell("for n in $(seq 9); do git checkout -q f; git checkout -q main; done")
    assert "does not cover f.py." in agent.stop().context
