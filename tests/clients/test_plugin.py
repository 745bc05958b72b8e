"""The plugin, installed by the real client from a copy that has nothing beside it."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import clients, quick_pip, saved
from tests.support.claude import Claude, bash, checkpoint, commit, say, script, use, write
from tests.support.sandbox import Sandbox, progress, wait_until
from tests.support.told import words

CHECKOUT = Path(__file__).parents[2]
BUNDLE = "Memory Harness boot bundle"
DATA = ".local/share/memory-harness"
PLUGIN = "memory-harness@memory-harness"
EARLIER_RELEASE = "3977f78"
OLDEST_CLIENT = "2.1.163"
UNCOVERED = "does not cover"


def manage(claude, *arguments):
    return claude.mock.run(
        [claude.program, "plugin", *arguments], env=claude.env(), cwd=claude.box.home
    )


def publish(box, release=None):
    """Commit the checkout, or an earlier release, to the repository that is the marketplace."""
    market = box.folder / "market"
    market.mkdir(exist_ok=True)
    box.sh("git init -q && git rm -rqf --ignore-unmatch .", cwd=market)
    if release:
        archive = subprocess.run(["git", "archive", release], cwd=CHECKOUT, capture_output=True)
        clients.require(archive.returncode == 0, "needs the repository's history")
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=market, check=True)
    else:
        junk = (".git", ".venv", "__pycache__", ".*_cache", ".hypothesis", "tests")
        shutil.copytree(CHECKOUT, market, ignore=shutil.ignore_patterns(*junk), dirs_exist_ok=True)
    box.sh("git add -A && git commit -qm all", cwd=market)
    return market


def install_plugin(box):
    """By a URL, because the client would run a folder in place."""
    claude, market = Claude(box), box.folder / "market"
    box.sh(
        'git config --global "url.$URL.insteadOf" https://forge.invalid/m.git', URL=market.as_uri()
    )
    manage(claude, "marketplace", "add", "https://forge.invalid/m.git")
    manage(claude, "install", PLUGIN)
    return claude


def with_plugin(box):
    """Only the client's own copy is left."""
    market = publish(box)
    claude = install_plugin(box)
    shutil.rmtree(market)
    return claude


def update(claude):
    manage(claude, "marketplace", "update", "memory-harness")
    manage(claude, "update", PLUGIN)


def notices(run):
    """What the hooks had for the user about the plugin."""
    replies = (e.get("stdout", "") for e in run.events if e.get("subtype") == "hook_response")
    said = (json.loads(reply).get("systemMessage", "") for reply in replies if reply.strip())
    return [notice for notice in said if notice.startswith("Memory Harness")]


def set_up_ends(box):
    """A turn that waits for the set-up which this session begins."""
    log, lock = (box.home / DATA / "plugin" / name for name in ("log", "lock"))
    log.unlink(missing_ok=True)
    return lambda: wait_until(lambda: log.exists() and not lock.is_symlink())


def as_a_clone(box):
    """The project has memory, and this user has never run anything of ours."""
    box.cli("init")
    box.write("PROGRESS.md", progress())
    box.commit()
    shutil.rmtree(box.home / DATA, ignore_errors=True)
    shutil.rmtree(box.root / ".agent-memory/state", ignore_errors=True)


def edit(name):
    """A turn whose first stop is refused."""
    return script(write(name), say(), checkpoint(f"Go on from {name}."), commit())


def speaks_once(run):
    refusals = [request.new.count(UNCOVERED) for request in run.main]
    return run.main[0].text.count(BUNDLE) == 1 and refusals == [0, 0, 1, 0, 0]


def lend_programs(box):
    (box.folder / "bin").mkdir()
    (box.folder / "bin/node").symlink_to(shutil.which("node"))
    return box.folder / "bin"


@pytest.fixture
def offline():
    """What pip needs where there is no network: the dependencies, as wheels."""
    wheels = clients.CACHE / f"wheels-{sys.version_info.minor}"
    download = [sys.executable, "-m", "pip", "download", "-qd", wheels, CHECKOUT, "hatchling"]
    subprocess.run(download, env=clients.MACHINE_ENV, check=True, capture_output=True)
    # To pip, 0 turns this flag on. Compiling is much of a build's time.
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "PIP_NO_COMPILE": "0"}


def test_the_validator_misses_only_a_version_a_licence_and_an_icon(bare):
    claude = Claude(bare)
    with pytest.raises(AssertionError) as refusal:
        manage(claude, "validate", "--profile", "directory", str(CHECKOUT))
    report = str(refusal.value)
    assert set(re.findall(r"\(([A-Z_]{8,})\)", report)) == {"LICENSE_MISSING", "ICON_MISSING"}
    assert set(re.findall(r"Found (\d+) warning", report)) == {"1"}
    assert "No version specified" in report and "hooks: Interrupt" in report
    assert "claude.ai refuses" not in report and "Hosts not declared" not in report


def test_it_sets_itself_up_in_the_background_and_one_skill_sets_up_a_project(tmp_path, offline):
    (tmp_path / "Zoë's 家").mkdir()  # The home, and so the plugin's folders, are in there.
    bare = Sandbox(tmp_path / "Zoë's 家")
    python, go = lend_programs(bare) / "python3", bare.home / "go"
    # The build is held up until the first request, or for 30 seconds if that waits for the build.
    python.write_text(
        "#!/bin/sh\nfor _ in $(seq 300); do [ -e ~/go ] || sleep 0.1; done; touch ~/go\n"
        f'exec {shlex.quote(sys._base_executable)} "$@"\n'
    )
    python.chmod(0o755)
    claude = with_plugin(bare)

    def load_skill(_):
        assert not go.exists()
        go.touch()
        return use("Skill", {"skill": "memory-harness:memory-setup"})

    def by_the_path_in_the_skill(request):
        return bash(re.search("run it as `(.*)`", request.new)[1] + " --version")

    def once_the_notice_is_left(_):
        wait_until(lambda: not (bare.home / DATA / "plugin/lock").is_symlink())
        return commit()

    setup = "memory-harness init && memory-harness doctor --fix"
    replies = script(
        load_skill, by_the_path_in_the_skill, bash(setup), checkpoint(), once_the_notice_is_left
    )
    run = claude.run(replies, "Set it up", env=offline)
    begun, ready = notices(run)
    assert "no memory and no gates" in begun and "is ready" in ready
    assert setup in run.main[1].new and "memory-harness, version" in run.main[2].new
    assert "provides the hooks" in run.main[3].new and "Exit code" not in run.main[3].new
    run = claude.run(edit("b.py"), "Work")
    assert speaks_once(run) and notices(run) == []

    other = bare.folder / "other"
    bare.sh("git init -q ../other")
    run = claude.run(script(write("a.py")), "Silence", cwd=other)
    assert run.hook_output == ""
    assert bare.sh("git status --porcelain --ignored", cwd=other) == "?? a.py\n"

    bare.sh(f"~/{DATA}/bin/memory-harness install")
    manage(claude, "uninstall", PLUGIN)
    assert claude.run(script(), "Gone").hook_output == ""
    assert not (bare.home / DATA / "plugin/installed").exists()
    assert "has gone" in bare.sh(f"~/{DATA}/hooks/session-start pi </dev/null")
    assert "has gone" in bare.sh(f"! ~/{DATA}/bin/memory-harness status 2>&1")


def test_a_clone_works_from_the_first_request_and_follows_each_commit_that_can_run(bare):
    quick_pip.put_on_path(lend_programs(bare))
    as_a_clone(bare)
    publish(bare, EARLIER_RELEASE)  # Its plugin has a version number.
    claude = install_plugin(bare)
    market = publish(bare)
    update(claude)
    assert speaks_once(claude.run(edit("a.py"), "Keep amounts in cents"))
    for verb in (
        "uninstall",
        "install",
    ):  # The last words have a hook of their own, which waits too.
        manage(claude, verb, PLUGIN)
    assert claude.run(script(), "Again").main[0].text.count("Keep amounts in cents") == 1

    def session_after(change):
        bare.sh(f"{change} && git commit -qam change", cwd=market)
        update(claude)
        return claude.run(script(), "One", set_up_ends(bare), "Two")

    run = session_after(f"git grep -l '{BUNDLE}' memory_harness | xargs sed -i 's/{BUNDLE}/NEWER/'")
    # Either copy may give the bundle, as the build begins beside that hook.
    assert len(re.findall(f"{BUNDLE}|NEWER", run.main[0].text)) == 1
    assert notices(run) == ["Memory Harness is updated."]
    run = session_after("echo 'import missing' >> memory_harness/dispatch/respond.py")
    (told,) = notices(run)
    assert run.main[0].text.count("NEWER") == 1
    assert "the earlier copy still runs" in told and "No module named 'missing'" in told

    bare.sh("git revert -n HEAD && echo >> README.md && git commit -qam words", cwd=market)
    update(claude)
    (bare.home / DATA / "plugin/log").unlink()
    run = claude.run(script(), "Only the manual differs")
    assert run.main[0].text.count("NEWER") == 1 and not (bare.home / DATA / "plugin/log").exists()


def test_a_set_up_that_fails_or_cannot_begin_is_told_at_once_with_its_cause(bare):
    (lend_programs(bare) / "python3").symlink_to(sys._base_executable)
    as_a_clone(bare)
    claude = with_plugin(bare)
    (bare.home / DATA).parent.mkdir(parents=True, exist_ok=True)
    (bare.home / DATA).touch()
    (told,) = notices(claude.run(script(), "One"))
    assert "cannot write to" in told

    (bare.home / DATA).unlink()
    run = claude.run(script(), "One", "Two", env={"PIP_NO_INDEX": "1"})
    (told,) = notices(run)
    assert run.alive and "no memory and no gates" in told and "hatchling" in told
    assert next(e for e in run.events if e.get("stdout"))["hook_event"] == "SessionStart"


def test_an_installed_command_serves_the_first_request_and_is_never_replaced(box):
    Claude(box).run(script(), "Keep amounts in cents")
    box.cli("uninstall")
    box.commit()
    for placed in ("hooks", "bin"):  # pipx and uv do not make these.
        shutil.rmtree(box.home / DATA / placed)
    market = publish(box)
    claude = install_plugin(box)
    (box.home / ".local/bin").mkdir()
    installed = Path(sys.executable).with_name("memory-harness")
    (box.home / ".local/bin/memory-harness").symlink_to(installed)

    run = claude.run(edit("a.py"), "Work")
    assert speaks_once(run) and run.main[0].text.count("Keep amounts in cents") == 1
    assert notices(run) == []

    box.sh("echo >> memory_harness/hook.py && git commit -qam newer", cwd=market)
    update(claude)
    (told,) = notices(claude.run(script(), "One"))
    assert "older than the plugin" in told and "-m pip install" in told
    assert notices(claude.run(script(), "Two")) == []
    assert sys.prefix in (box.home / DATA / "hooks/run.sh").read_text()
    assert not list(box.home.glob(".claude/plugins/data/*/venv*"))


def test_loaded_in_mid_session_it_gives_the_bundle_and_names_the_command_in_full(bare):
    as_a_clone(bare)
    publish(bare)
    claude = Claude(bare)
    (bare.home / DATA / "venv").parent.mkdir(parents=True)
    (bare.home / DATA / "venv").symlink_to(sys.prefix)  # Where install.sh puts it.
    replies = script(say(), write("a.py"), say(), checkpoint("Tax."), commit())
    run = claude.run(replies, "One", lambda: install_plugin(bare), "/reload-plugins", "Two")
    assert run.told(BUNDLE) == [1] and run.main[-1].text.count(BUNDLE) == 1
    assert run.told(UNCOVERED) == [3] and f"~/{DATA}/bin/memory-harness" in run.main[3].new


@pytest.mark.parametrize("first", ["Keep amounts in cents", "/compact Keep amounts in cents"])
def test_loaded_beside_hooks_in_settings_it_does_not_hear_the_first_words_again(box, first):
    """The plugin makes itself known so late here that its twin has been and gone."""
    slow = lend_programs(box) / "ln"
    slow.write_text(f'#!/bin/sh\nsleep 1\nexec {shutil.which("ln")} "$@"\n')
    slow.chmod(0o755)
    publish(box)
    turns = ("One", lambda: install_plugin(box), "/reload-plugins", first)
    Claude(box).run(script(), *turns)
    assert (box.home / DATA / "plugin/installed").exists()
    assert words(box) == ["One", "Keep amounts in cents"]
    assert (box.verdicts("prompt") + box.verdicts("pre-compact")).count("said") == 2


def test_it_speaks_once_whether_the_client_finds_leaves_out_or_loses_the_hooks_in_settings(box):
    box.cli("uninstall")
    box.cli("install", "--scope", "local")  # The client reads these at the repository's root.
    box.write("sub/keep.py", "")
    box.commit()
    claude = with_plugin(box)
    replies = script(write("a.py"), say(), bash("echo a.py >> ../PROGRESS.md"), commit())
    assert speaks_once(claude.run(replies, "Work", cwd=box.root / "sub"))
    assert speaks_once(claude.run(edit("b.py"), "Work", arguments=["--setting-sources", "user"]))

    def uninstall():
        box.cli("uninstall", "--scope", "local")
        box.commit()

    replies = script(say(), write("c.py"), say(), checkpoint("Tax."), commit())
    run = claude.run(replies, "One", uninstall, "Two")
    assert run.told(UNCOVERED) == [3] and run.main[3].new.count(UNCOVERED) == 1
    assert speaks_once(Claude(box, OLDEST_CLIENT).run(edit("d.py"), "Work"))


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
    assert run.kinds.index("compact") == 5  # Twins would use up the refusals in fewer requests.
    assert run.after_compaction.text.count("Keep amounts in cents") == 1
    found = json.dumps(box.json("doctor"))
    assert ("pair with" if in_settings else "provides the hooks") in found
    assert box.json("doctor")["findings"][0]["level"] == "ok"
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
    in_full = bash(f"~/{DATA}/bin/memory-harness remember lesson 'By its path'")
    claude.run(script(*replies, in_full), "Go", tools="Read")
    assert "By its path" in box.read(".agent-memory/lessons.md")
    assert "Pin it; always" in box.read(".agent-memory/lessons.md") and box.sh("git tag") == ""
    box.write("trust", "memory-harness is named here\n")
    run = claude.run(script(replies[2], bash("grep memory-harness trust")), "Go")
    assert "is named here" in run.main[2].new
    # It asks even where all of Bash is allowed.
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
