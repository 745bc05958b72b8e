"""A change of set-up can be repeated after a kill or a full disk, at whichever write."""

import json
import re
from unittest import mock

import pytest

from memory_harness.doctor import checkup, memory_checkup
from memory_harness.project.locations import find_root
from memory_harness.setup import protocol
from memory_harness.setup.merge_setup import lacks_driver
from tests.support import interruptions, tiers
from tests.support.sandbox import progress
from tests.support.secrets import PASSWORD

HOME = ".agent-memory/private"
# Generated files, and git's own. The copy of private memory follows it at the next command.
# The record of rules depends on when the files were last read.
UNCOMPARED = re.compile(
    r"/record\.json|"
    r"/state/|/\.git/(?!config$|info/|memory-harness)|/root/(copy/|progress-l)"
)


def fill(box, word):
    box.cli("checkpoint", "--goal", f"{word}-goal", "--constraint", f"{word}-constraint")
    box.cli("decide", f"{word}-choice", "--why", "w", "--rejected", "r")
    box.cli("remember", "lesson", f"{word}-lesson")
    box.cli("task", "add", f"{word}-task")
    box.cli("rule", "add", f"{word}-rule")
    box.cli("freeze", f"{word}-lock", "--why", "w")


def first_install(box):
    box.write("AGENTS.md", "Theirs.\n")
    box.write(".claude/settings.json", '{"model": "theirs"}\n')
    box.commit()
    box.write(".agent-memory/state/ledger.json", '{"current_task": "a", "next_action": "b"}')
    return "install"


def first_private_install(box):
    return "install --host codex --private"


def making_private(box):
    box.write("AGENTS.md", "Theirs.\n")
    box.commit()
    box.cli("install")
    box.write("STATE.md", progress())
    box.cli("config", "set", "paths.progress", "STATE.md")
    fill(box, "cents")
    return "install --private"


def bringing_back(box):
    box.cli("install", "--private")
    fill(box, "cents")
    box.sh("git clean -xffdq")
    return "install --private"


def making_shared(box):
    fill(box.installed(), "theirs")
    box.commit()
    box.cli("install", "--private")
    box.cli("config", "set", "stop.dirty", "off")
    box.cli("checkpoint", "--goal", "main")
    box.sh("git checkout -qb cart")
    fill(box, "cents")
    box.write(f"{HOME}/notes/pay.md", "Webhooks arrive twice.\n")
    return "install --no-private"


def uninstalling(box):
    box.write(".claude/settings.local.json", '{"statusLine": {"command": "date"}}')
    box.installed("--statusline")
    fill(box, "cents")
    return "uninstall"


def on_a_branch(box):
    box.sh("git checkout -qb cart")
    fill(box, "cents")
    box.commit()


def folding(box):
    box.installed().cli("config", "set", "memory.per_branch", "true")
    box.commit()
    on_a_branch(box)
    box.write(".agent-memory/branches/cart/login.md", f"password = {PASSWORD}\n")
    box.commit()
    box.sh("git checkout -q main; git merge -q cart; git branch -d cart")
    return "gc"


def folding_private(box):
    box.cli("install", "--private")
    on_a_branch(box)
    box.sh("git checkout -q main; git merge -q cart; git branch -d cart")
    return "gc"


def starting_by_branch(box):
    on_a_branch(box.installed())
    return "config set memory.per_branch true"


def ending_by_branch(box):
    box.installed().cli("config", "set", "memory.per_branch", "true")
    on_a_branch(box)
    return "config set memory.per_branch false"


# All points take minutes, so outside CI only every so many are tried.
STEPS = {
    first_install: 17,
    first_private_install: 17,
    making_private: 17,
    bringing_back: 17,
    making_shared: 17,
    uninstalling: 5,
    folding: 5,
    folding_private: 5,
    starting_by_branch: 3,
    ending_by_branch: 3,
}


def contents(box):
    paths = (path for top in (box.home, box.root) for path in top.rglob("*"))
    return {
        str(path.relative_to(box.folder)): path.read_bytes()
        for path in paths
        if not UNCOMPARED.search(str(path)) and path.is_file()
    }


def remembered(box):
    """What `fill` wrote that a new session is given."""
    if find_root(str(box.root)) is None:
        return set()
    return set(re.findall(r"(?:cents|theirs)-\w+", box.cli("boot")))


def advice(box, status):
    """What `doctor` says is half done. Its slow checks are left out."""
    with (
        mock.patch.object(checkup, "examine", return_value=[]),
        mock.patch.object(memory_checkup, "examine", return_value=[]),
    ):
        return box.cli("doctor", status=status)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["killed", "disk full"])
@pytest.mark.parametrize(("prepare", "step"), STEPS.items(), ids=[f.__name__ for f in STEPS])
def test_a_repeat_ends_as_an_undisturbed_run_and_nothing_is_lost_meanwhile(
    bare, prepare, step, how, record_property
):
    command = prepare(bare)
    before, outcomes, unnoted = contents(bare), [], []
    known = remembered(bare) if prepare is not bringing_back else set()
    step = 1 if tiers.IN_CI else step
    for point, status in interruptions.at_each_point(bare, command.split(), how, step):
        if any(bare.root.glob(".git/memory-harness-unfinished-*")):
            assert status != 0, point
            said = " ".join(advice(bare, status=1).split())
            assert "half done" in said and f"`memory-harness {command}`" in said, point
        elif status == 0 and command.startswith("install") and lacks_driver(bare.project):
            assert "merge driver" in bare.cli("doctor"), point  # It goes on without one.
        elif status == 0 and command.startswith("config") and protocol.outdated(bare.root):
            assert "protocol" in bare.cli("doctor"), point  # It has said that the block stays.
        else:
            unnoted.append((point, contents(bare)))
        if known:
            assert remembered(bare) >= known, point
        bare.cli(*command.split())
        outcomes.append((point, contents(bare)))

    undisturbed = contents(bare)
    record_property("points", len(outcomes))
    assert len(outcomes) > 1 and undisturbed != before
    for point, outcome in outcomes:
        assert outcome == undisturbed, point
    for point, left in unnoted:  # Where `doctor` has nothing to say, nothing is half done.
        whole = {name: data for name, data in left.items() if "-unfinished-" not in name}
        assert whole in (before, undisturbed), point


def killed_once(box, command, condition):
    for _ in interruptions.at_each_point(box, command.split(), "killed", step=5):
        if condition():
            return
    pytest.fail("it never got there")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("prepare", "written"),
    [(making_private, ".git/memory-harness/root/home"), (making_shared, ".agent-memory/notes")],
)
def test_what_is_written_between_the_failure_and_the_repeat_is_kept_once(bare, prepare, written):
    command = prepare(bare)
    killed_once(bare, command, (bare.root / written).exists)
    fill(bare, "later")
    bare.cli(*command.split())
    bundle = bare.cli("boot")
    for kind in ("constraint", "choice", "lesson", "task", "lock"):
        assert (bundle.count(f"cents-{kind}"), bundle.count(f"later-{kind}")) == (1, 1), kind
    assert bare.json("status")["goal"] == "later-goal"
    assert bare.project.locations.decisions().read().count("cents-choice") == 1
    assert (bare.sh("git status --porcelain") == "") == (prepare is making_private)


@pytest.mark.slow
def test_a_plain_install_finishes_a_private_one_and_doctor_is_then_content(bare):
    killed_once(bare, "install --private", (bare.root / HOME).exists)
    findings = json.loads(bare.cli("doctor", "--json", status=1))["findings"]
    assert findings[0]["fix"] == "Run `memory-harness install --private` to finish it."
    bare.cli("install")
    assert bare.sh("git status --porcelain") == "" and bare.json("doctor")["ok"]


def test_words_in_the_protocol_block_stay_until_a_copy_of_them_can_be_kept(box):
    box.sh("sed -i '/memory-harness:begin/a Mine.' AGENTS.md; touch .agent-memory/state/history")
    assert "The protocol stays" in box.cli("uninstall", status=1)
    assert "Mine." in box.read("AGENTS.md") and not (box.root / ".claude").exists()
    box.sh("rm .agent-memory/state/history")
    box.cli("uninstall")
    assert "Mine." in box.sh("cat .agent-memory/state/history/replaced/*")
