"""An install that is out of date: a start says so once, and `install` replaces it."""

import json
from pathlib import Path

import pytest

from memory_harness import hosts
from memory_harness.hosts import installer
from memory_harness.setup import skills
from memory_harness.system import package
from tests.support.releases import place_executables

RELEASE_2 = Path(__file__).parents[1] / "fixtures/release-2"
SETTINGS = ".claude/settings.json"
HOOKS = "~/.local/share/memory-harness/hooks"
RESPELL = "sed -i 's/; trap {exit}//' "


def notice_at_start(box, host="claude"):
    """All that a new session's first hooks answer, if they speak of an upgrade."""
    agent = box.agent()
    replies = ""
    for probe in installer.load(host).probes(box.root, agent.id):
        is_its_time = (host, probe.hook) == ("qwen", "stop")  # It shows no notice sooner.
        if probe.hook in ("session-start", "prompt") or is_its_time:
            replies += agent.send(probe.hook, json.dumps(probe.payload).encode(), host)
    assert "boot bundle" in replies
    return replies if "hooks are out of date" in replies else ""


@pytest.fixture
def release_2(bare, host):
    bare.cli("init", "--host", host)
    place_executables(bare, RELEASE_2)
    (settings,) = RELEASE_2.glob(f"settings/{host}.*")
    bare.write(installer.load(host).path(bare.root, "project"), settings.read_bytes())
    return bare


@pytest.mark.slow
@pytest.mark.parametrize("host", hosts.NAMES)
def test_an_install_by_release_2_is_told_of_once_if_it_differs_and_then_replaced(release_2, host):
    path = installer.load(host).path(release_2.root, "project")
    before = path.read_bytes()
    first = notice_at_start(release_2, host)
    assert notice_at_start(release_2, host) == ""

    release_2.cli("install", "--host", host)
    scripts_differ = any(
        script.read_bytes() != Path(package.shipped("hooks"), script.name).read_bytes()
        for script in (RELEASE_2 / "hooks").iterdir()
    )
    assert bool(first) == (scripts_differ or path.read_bytes() != before)
    assert first or host not in ("pi", "opencode")
    assert notice_at_start(release_2, host) == ""

    upgraded = path.read_bytes()
    path.unlink()
    release_2.cli("install", "--host", host)
    assert path.read_bytes() == upgraded


@pytest.mark.parametrize("host", hosts.NAMES)
def test_uninstall_leaves_nothing_of_release_2(release_2, host):
    release_2.cli("uninstall", "--host", host)
    assert not installer.load(host).path(release_2.root, "project").parent.exists()


@pytest.mark.parametrize(
    "ageing",
    [
        RESPELL + SETTINGS,
        f"sed -i 's/hooks.pre-compact/hooks\\/before-compacting/' {SETTINGS}",
        f"sed -i 's/Edit|Write|/Edit|/' {SETTINGS}",
        f"echo '# As it once was.' >> {HOOKS}/stop",
        f"rm {HOOKS}/subagent-start",
    ],
)
def test_any_difference_is_told_once_and_install_removes_it(box, ageing):
    fresh = json.loads(box.read(SETTINGS))
    assert notice_at_start(box) == ""
    for _ in range(2):  # The next upgrade is told of too.
        box.sh(ageing)
        assert "run `memory-harness install` to update them." in notice_at_start(box)
        assert notice_at_start(box) == ""
        box.cli("install")
        assert json.loads(box.read(SETTINGS)) == fresh
        assert notice_at_start(box) == ""


def test_the_notice_names_the_scope_that_is_out_of_date_and_doctor_finds_no_fault(bare):
    bare.cli("init")
    bare.cli("install", "--scope", "user")
    bare.sh(f"{RESPELL} ~/{SETTINGS}")
    assert "`memory-harness install --scope user`" in notice_at_start(bare)
    assert "is from another release" in bare.cli("doctor", status=0)


def test_under_the_plugin_the_notice_names_a_command_that_adds_no_hooks(box):
    box.sh(f"rm {SETTINGS}; echo '# As it once was.' >> {HOOKS}/stop")
    assert "`memory-harness doctor --fix`" in notice_at_start(box)


def test_a_settings_file_that_breaks_the_check_does_not_cost_the_bundle(box):
    box.sh("ln -s settings.local.json .claude/settings.local.json")
    assert notice_at_start(box) == ""


def test_with_private_memory_the_repositorys_own_hooks_are_not_the_users_to_update(box):
    box.sh(RESPELL + SETTINGS)
    box.commit()
    box.cli("install", "--private")
    assert notice_at_start(box) == ""


def test_options_and_rules_that_the_user_has_set_are_no_sign_of_age_and_stay(box):
    values = json.loads(box.read(SETTINGS))
    values["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 99
    own = {"allow": ["Bash(memory-harness handoff:*)"], "ask": ["Bash(*memory-harness forget*)"]}
    for name, rules in own.items():
        values["permissions"][name] += rules
    box.write(SETTINGS, json.dumps(values))
    assert notice_at_start(box) == ""
    box.sh(RESPELL + SETTINGS)
    box.cli("install")
    assert json.loads(box.read(SETTINGS)) == values
    box.cli("uninstall")
    assert json.loads(box.read(SETTINGS)) == {"permissions": own}


def test_union_merges_that_release_2_asked_for_are_told_of_until_install_replaces_them(box):
    box.sh("sed -i '/decisions-/s/merge=memory-harness/merge=union/' .gitattributes")
    assert "`memory-harness install`" in notice_at_start(box)
    box.cli("install")
    assert "union" not in box.read(".gitattributes")
    box.sh("echo 'CHANGELOG.md merge=union' >> .gitattributes; rm -r .agent-memory/state")
    assert notice_at_start(box) == ""


def test_a_settings_file_that_is_a_loop_of_links_is_named_by_doctor(box):
    box.sh("ln -s settings.local.json .claude/settings.local.json")
    assert "settings.local.json" in box.cli("doctor", status=1)


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_hooks_that_are_out_of_date_are_not_said_to_enforce_a_new_rule(release_2, host):
    command = installer.load(host).typed("install", None)
    assert "rules may not be enforced" in notice_at_start(release_2, host)
    said = release_2.cli("rule", "add", "Never amend", "--command", "git commit --amend")
    assert f"may not enforce it until `{command}` is run" in said
    assert "out of date" not in release_2.cli("rule", "add", "Amounts are cents")

    release_2.cli("install", "--host", host)
    assert "out of date" not in release_2.cli("rule", "add", "No Docker", "--command", "docker")


@pytest.mark.parametrize("arguments", [("--host", "pi"), ("--private",)])
def test_doctor_renews_old_skills_and_leaves_an_edited_one(bare, arguments):
    bare.cli("install", *arguments)
    old, edited, missing = sorted(bare.root.glob(".*/skills/*/SKILL.md"))[:3]
    current = old.read_text()
    old.write_text(skills._sealed("An earlier release's words."))
    edited.write_text("Mine.")
    missing.unlink()
    hidden_before = "skills" not in bare.sh("git status --porcelain -uall")
    assert "are out of date" in bare.cli("doctor")
    assert "out of date" not in bare.cli("doctor", "--fix")
    assert (old.read_text(), edited.read_text(), missing.exists()) == (current, "Mine.", True)
    assert hidden_before == ("skills" not in bare.sh("git status --porcelain -uall"))
