"""The plugin, installed by the real client from a copy that has nothing beside it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import clients, saved
from tests.support.claude import Claude, bash, checkpoint, commit, say, script, use, write
from tests.support.sandbox import progress, wait_until

CHECKOUT = Path(__file__).parents[2]
BUNDLE = "Memory Harness boot bundle"
DATA = ".local/share/memory-harness"


def manage(claude, *words):
    return claude.mock.run(
        [claude.program, "plugin", *words], env=claude.env(), cwd=claude.box.home
    )


def with_plugin(box):
    """The marketplace is a repository elsewhere, so only the client's own copy is left."""
    claude, market = Claude(box), box.folder / "market"
    junk = shutil.ignore_patterns(".git", ".venv", "__pycache__", ".*_cache", ".hypothesis")
    shutil.copytree(CHECKOUT, market, ignore=junk)
    box.sh("git init -q && git add -A && git commit -qm all", cwd=market)
    box.sh(f"git config --global url.file://{market}.insteadOf https://forge.invalid/m.git")
    manage(claude, "marketplace", "add", "https://forge.invalid/m.git")
    manage(claude, "install", "memory-harness@memory-harness")
    shutil.rmtree(market)
    return claude


def notices(run):
    return [e["content"] for e in run.events if "Memory Harness" in str(e.get("content"))]


@pytest.fixture
def offline(bare):
    """What pip needs where there is no network: the dependencies, as wheels."""
    wheels = clients.CACHE / f"wheels-{sys.version_info.minor}"
    download = [sys.executable, "-m", "pip", "download", "-qd", wheels, CHECKOUT, "hatchling"]
    subprocess.run(download, env=clients.MACHINE_ENV, check=True, capture_output=True)
    (bare.folder / "bin").mkdir()
    for program in (shutil.which("node"), sys._base_executable):
        (bare.folder / "bin" / ("node" if "node" in program else "python3")).symlink_to(program)
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}


def test_the_client_finds_nothing_to_warn_of(bare):
    claude = Claude(bare)
    for manifest in (CHECKOUT, CHECKOUT / ".claude-plugin/plugin.json"):
        assert "passed" in manage(claude, "validate", "--strict", str(manifest))


def test_it_sets_itself_up_in_the_background_and_one_skill_sets_up_a_project(bare, offline):
    claude, state = with_plugin(bare), bare.home / DATA / "plugin"

    def until_set_up():
        assert (state / "lock").is_symlink()  # The first turn is over, and has not waited.
        wait_until(lambda: not (state / "lock").is_symlink(), 300)

    run = claude.run(script(), "One", until_set_up, "Two", "Three", env=offline)
    assert len(notices(run)) == 1 and "is ready" in notices(run)[0]
    run = claude.run(script(write("a.py")), "Silence")
    assert run.hook_output == "" and bare.sh("git status --porcelain --ignored") == "?? a.py\n"

    skill = use("Skill", {"skill": "memory-harness:memory-setup"})
    setup = "memory-harness init && memory-harness doctor --fix"
    run = claude.run(script(skill, bash(setup), checkpoint(), commit()), "Set it up")
    assert setup in run.main[1].new and "the plugin runs the hooks" in run.main[2].new
    assert "Exit code" not in run.main[2].new
    run = claude.run(script(write("b.py"), say(), checkpoint("Tax."), commit()), "Work")
    assert run.main[0].text.count(BUNDLE) == 1 and run.told("does not cover b.py") == [2]

    bare.sh(f"~/{DATA}/bin/memory-harness install")
    manage(claude, "uninstall", "memory-harness@memory-harness")
    assert claude.run(script(), "Gone").hook_output == ""
    assert "has gone" in bare.sh(f"~/{DATA}/hooks/session-start pi </dev/null")
    assert "has gone" in bare.sh(f"! ~/{DATA}/bin/memory-harness status 2>&1")


def test_a_new_version_in_the_same_folder_gets_its_own_environment(bare):
    def environment(version):
        bare.write(".claude-plugin/plugin.json", json.dumps({"version": version}))
        return bare.sh(f"CLAUDE_PLUGIN_ROOT=$PWD; . {CHECKOUT}/plugin/places.sh; own_venv")

    assert environment("1.0") == environment("1.0") != environment("1.1")


def test_a_failed_set_up_is_told_once_with_its_cause(bare, offline):
    claude, state = with_plugin(bare), bare.home / DATA / "plugin"

    def until_failed():
        wait_until(lambda: (state / "log").exists() and not (state / "lock").is_symlink(), 300)

    run = claude.run(script(), "One", until_failed, "Two", "Three", env={"PIP_NO_INDEX": "1"})
    (told,) = notices(run)
    assert run.alive and "could not set itself up" in told and "hatchling" in told


def test_it_uses_a_command_that_is_installed_and_joins_in_mid_session(bare):
    bare.cli("init")
    bare.write("PROGRESS.md", progress())
    claude = with_plugin(bare)
    (bare.folder / "bin/memory-harness").symlink_to(
        Path(sys.executable).with_name("memory-harness")
    )
    ready = bare.home / DATA / "plugin/lock"
    run = claude.run(script(), "One", lambda: wait_until(lambda: not ready.is_symlink()), "Two")
    assert sys.prefix in (bare.home / DATA / "hooks/run.sh").read_text()
    assert not list(bare.home.glob(".claude/plugins/data/*/venv*"))
    assert run.main[-1].text.count(BUNDLE) == 1


@pytest.mark.parametrize("in_settings", [False, True])
def test_each_hook_runs_once_and_doctor_knows_which(box, in_settings):
    if not in_settings:
        box.cli("uninstall")
        box.commit()
    claude = with_plugin(box)
    run = claude.run(
        script(write("a.py"), *[say()] * 5), "Keep amounts in cents", "/compact", "/compact", "On"
    )
    assert run.main[0].text.count(BUNDLE) == 1 and box.verdicts("stop")[:4] == ["refuse"] * 3 + [
        "release"
    ]
    assert run.after_compaction.text.count("Keep amounts in cents") == 1
    found = json.dumps(box.json("doctor"))
    assert ("each runs once" if in_settings else "the plugin runs the hooks") in found
    assert "claude plugin uninstall" in box.cli("uninstall")
    if in_settings:  # The plugin still needs them.
        assert "memory-harness" in box.sh("git config --get-regexp ^merge")
        assert "memory-harness:begin" in box.sh("cat *.md")


def test_only_a_whole_single_harmless_call_is_approved(box):
    box.cli("uninstall")
    claude = with_plugin(box)
    calls = [
        "remember lesson 'Pin it; always'",
        "status && git tag extra",
        "config set stop.dirty off",
    ]
    replies = [bash(f"memory-harness {call}") for call in calls]
    claude.run(script(*replies), "Go", tools="Read")
    assert "Pin it; always" in box.read(".agent-memory/lessons.md") and box.sh("git tag") == ""
    claude.run(script(replies[2]), "Go")  # Even where all of Bash is allowed.
    assert box.json("config")["stop"]["dirty"] == "session"


def test_history_is_approved_unless_it_would_read_the_hosts(box):
    box.cli("uninstall")
    saved.Transcript(box).turn(saved.ONLY_IN_A_TRANSCRIPT)
    claude = with_plugin(box)
    lines = ["memory-harness history --since 7d --words", *saved.WITH_HOSTS]
    run = claude.run(script(*map(bash, lines)), "Go", tools="Read", mode="default")
    denials = run.results[0]["permission_denials"]
    assert [denial["tool_input"]["command"] for denial in denials] == saved.WITH_HOSTS
    assert "oldest first" in run.main[1].new and saved.ONLY_IN_A_TRANSCRIPT not in run.main[-1].text
