"""Memory that git does not show."""

import pytest

from memory_harness import hosts
from tests.support.sandbox import progress

HOME = ".agent-memory/private"


def shown(box, **where):
    return box.sh("git status --porcelain -uall", **where)


def fill(box, word="cents", **where):
    box.cli("checkpoint", "--goal", f"{word} goal", "--done", f"{word} item", **where)
    box.cli("decide", f"{word} choice", "--why", "w", "--rejected", "r", **where)
    box.cli("remember", "lesson", f"{word} lesson", **where)
    box.cli("task", "add", f"{word} task", **where)
    box.cli("freeze", f"{word}.lock", "--why", "w", **where)


def holds(box, word="cents", **where):
    bundle = box.cli("boot", **where)
    return all(
        bundle.count(f"{word}{kind}") == 1
        for kind in (" item", " choice", " lesson", " task", ".lock")
    )


@pytest.fixture
def guest(bare):
    bare.write("AGENTS.md", "Theirs.\n")
    bare.write(".claude/settings.json", "{}\n")
    bare.commit()
    bare.cli("install", "--private")
    return bare


@pytest.mark.parametrize("host", hosts.NAMES)
def test_git_shows_nothing_on_any_host(bare, host):
    bare.cli("install", "--private", "--host", host)
    fill(bare)
    for command in ("init", "gc", "config set gauge.percent 50", f"install --host {host}"):
        bare.cli(*command.split())
    bare.cli("doctor", "--fix", status=int(host == "codex"))
    assert shown(bare) == "" and holds(bare)
    assert "Removed the hooks" in bare.cli("uninstall", "--host", host) and shown(bare) == ""


def test_a_host_whose_only_settings_are_committed_is_refused_before_anything_is_written(bare):
    bare.write(".gemini/settings.json", "{}")
    bare.commit()
    assert "--scope user" in bare.cli("install", "--private", "--host", "gemini", status=1)
    assert shown(bare) == "" and not (bare.root / ".agent-memory").exists()
    bare.cli("install", "--private", "--host", "gemini", "--scope", "user")
    assert shown(bare) == "" and (bare.root / HOME).is_dir()


def test_the_gates_work_and_a_handoff_commits_code_only(guest):
    guest.cli("freeze", "db/", "--why", "applied")
    agent = guest.agent()
    agent.start()
    agent.prompt()
    assert agent.write("db/a.sql").decision == "deny"
    assert agent.write(f"{HOME}/RULES.md").decision == "ask"
    agent.write("cart.py")
    assert agent.compact("manual").decision == "block"
    assert f"{HOME}/PROGRESS.md does not cover cart.py" in agent.stop().context
    agent.handoff()
    assert agent.stop().context == "" and guest.sh("git show --name-only --format=") == "cart.py\n"
    agent.prompt()
    agent.write("tax.py")
    agent.write(f"{HOME}/PROGRESS.md", progress("By hand."))
    agent.commit()
    assert agent.stop().context == "" and shown(guest) == ""


def test_git_clean_loses_nothing_not_even_the_journal_or_an_edit_made_just_now(guest):
    fill(guest)
    agent = guest.agent()
    agent.start()
    agent.prompt("Keep amounts in cents.")
    guest.sh(f"echo '- No floats' >> {HOME}/RULES.md; git clean -xfdq")
    guest.cli("install", "--private")
    assert holds(guest) and "No floats" in guest.cli("boot") and shown(guest) == ""
    assert "Keep amounts in cents." in guest.cli("journal")


def test_once_the_folder_is_gone_the_user_is_told_and_install_brings_it_back(guest):
    fill(guest)
    guest.sh("git clean -xffdq")
    assert "install --private" in guest.agent().start().notice
    assert "install --private" in guest.cli("status", status=1)
    assert "back from its copy" in guest.cli("install", "--private") and holds(guest)


def test_worktrees_share_it(guest):
    guest.sh("git worktree add -q ../side")
    side = guest.folder / "side"
    fill(guest, cwd=side)
    agent = guest.agent()
    agent.cwd = side
    assert "cents goal" in agent.start().context
    agent.prompt()
    agent.write("cart.py")
    agent.write(guest.json("status", cwd=side)["progress_file"], progress("From the side."))
    agent.commit()
    assert agent.stop().context == "" and shown(guest) == shown(guest, cwd=side) == ""
    guest.sh("git worktree remove ../side; git checkout -q side")
    assert "From the side." in guest.cli("boot") and "cents choice" in guest.cli("boot")


def test_the_repositorys_own_memory_is_read_and_never_written(box):
    fill(box, "theirs")
    box.commit()
    box.cli("install", "--private")
    fill(box)
    box.cli("task", "done", "T1")
    box.cli("config", "set", "stop.dirty", "off")
    assert holds(box, "theirs") and holds(box) and shown(box) == ""
    old = box.json("decisions")[0]["id"]
    box.cli("decide", "Anew", "--why", "w", "--rejected", "r", "--supersedes", old)
    assert "theirs choice" not in box.cli("boot") and shown(box) == ""


def test_an_install_that_was_never_committed_becomes_private_whole(bare):
    bare.write("AGENTS.md", "Theirs.\n")
    bare.commit()
    bare.cli("install")
    fill(bare)
    bare.cli("install", "--private")
    assert holds(bare) and shown(bare) == ""


@pytest.mark.parametrize("has_memory", [False, True])
def test_private_memory_becomes_shared_whole(bare, has_memory):
    if has_memory:
        fill(bare.installed(), "theirs")
        bare.commit()
    bare.cli("install", "--private")
    bare.sh("git checkout -qb cart")
    fill(bare)
    bare.write(f"{HOME}/notes/pay.md", "Webhooks arrive twice.")
    said = bare.cli("install", "--no-private")
    bare.commit()
    bare.sh("git clone -q . ../clone")
    where = {"cwd": bare.folder / "clone"}
    assert holds(bare, **where) and (not has_memory or holds(bare, "theirs", **where))
    assert bare.json("status", **where)["goal"] == "cents goal"
    assert "arrive twice" in bare.cli("recall", "webhooks", **where)
    assert "settings.local" not in bare.sh("git ls-files") and "per_branch true" in said
    assert ".agent-memory" not in bare.read(".git/info/exclude") and not (bare.root / HOME).exists()


def test_a_clone_cannot_pass_its_files_off_as_private(box):
    box.write(f"{HOME}/PROGRESS.md", progress("Planted."))
    box.commit()
    assert "Planted" not in box.cli("boot")
    assert "cannot be private" in box.cli("install", "--private", status=1)


@pytest.mark.parametrize("has_memory", [False, True])
def test_local_scope_changes_no_tracked_file(bare, has_memory):
    bare.write("AGENTS.md", "Theirs.\n")
    bare.write(".gitattributes", "*.png binary\n")
    if has_memory:
        bare.installed()
        bare.sh("sed -i 's/End a turn/Outdated/' AGENTS.md; echo > .gitattributes")
    bare.commit()
    bare.cli("install", "--scope", "local")
    assert bare.sh("git diff") == ""
    assert "memory-harness" in bare.sh("git check-attr merge PROGRESS.md")
    bare.cli("uninstall", "--scope", "local")
    assert bare.sh("git diff") == ""


def everything(box):
    paths = (path for top in (box.root, box.home) for path in top.rglob("*"))
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    ("name", "rules", "cause"),
    [
        (".gitignore", "*\n!*/\n!*.py\n!*.json\n", ".gitignore:2:!*/"),
        (".gitignore", "*.log\n!*.json\n", ".gitignore:2:!*.json"),
        (".claude/.gitignore", "!settings*\n", ".claude/.gitignore:1:!settings*"),
    ],
)
def test_a_rule_that_outranks_ours_is_named_and_nothing_is_written(bare, name, rules, cause):
    bare.write(name, rules)
    bare.commit()
    before = everything(bare)
    for more in ([], ["--dry-run"]):
        assert cause in bare.cli("install", "--private", *more, status=1)
    assert everything(bare) == before
    bare.write(name, f"{rules}.agent-memory/\nsettings.local.json\n")
    bare.commit()
    bare.cli("install", "--private")
    assert shown(bare) == ""


def test_an_allow_list_that_lets_none_of_it_in_is_no_obstacle(bare):
    bare.write(".gitignore", "/*\n!/src/\n!*.json\n")
    bare.cli("install", "--private")
    assert shown(bare) == ""


def test_the_rules_of_the_checkout_that_would_hold_the_memory_count_too(bare):
    bare.sh("git worktree add -q ../side; echo '!*/' > .gitignore")
    assert "!*/" in bare.cli("install", "--private", cwd=bare.folder / "side", status=1)


def test_doctor_tells_when_a_later_rule_shows_the_private_memory(guest):
    guest.write(".gitignore", "!*/\n")
    assert ".gitignore:1:!*/" in guest.cli("doctor", status=1)


def test_an_install_that_is_staged_is_refused_until_it_is_not(bare):
    bare.cli("install")
    bare.sh("git add -A")
    before = everything(bare)
    assert "git reset" in bare.cli("install", "--private", status=1) and everything(bare) == before
    bare.sh("git reset -q")
    bare.cli("install", "--private")
    assert shown(bare) == ""


def test_hooks_that_were_added_to_committed_settings_are_taken_out_again(bare):
    bare.write(".claude/settings.json", "{}\n")
    bare.commit()
    bare.cli("install")
    bare.cli("install", "--private")
    assert shown(bare) == ""


@pytest.mark.parametrize("start", ["true", "git checkout -qb cart"])
def test_going_shared_brings_back_nothing_that_either_memory_took_out(box, start):
    box.cli("checkpoint", "--constraint", "Lifted by them", "--blocker", "CI is down")
    box.commit()
    box.cli("install", "--private")
    box.sh(start)
    box.cli("checkpoint", "--blocker", "none", "--constraint", "Mine")
    box.sh("sed -i 's/Lifted by them/Added since/' PROGRESS.md")
    box.commit()
    box.cli("install", "--private")
    box.cli("install", "--no-private")
    text = box.read("PROGRESS.md")
    assert "Mine" in text and "Added since" in text
    assert "CI is down" not in text and "Lifted" not in text


def test_going_shared_on_an_older_branch_keeps_what_its_progress_never_had(box):
    box.commit()
    box.sh("git branch cart")
    box.cli("checkpoint", "--constraint", "Added since")
    box.commit()
    box.cli("install", "--private")
    box.sh("git checkout -q cart")
    box.cli("checkpoint", "--constraint", "Mine")
    box.sh("git merge -q main")
    box.cli("install", "--no-private")
    assert "Added since" in box.read("PROGRESS.md")


def test_going_shared_keeps_a_progress_file_that_the_private_one_never_came_from(box):
    box.cli("checkpoint", "--constraint", "Whole cents")
    box.commit()
    box.sh("git checkout -qb site; git rm -q PROGRESS.md; git commit -qm site")
    box.cli("install", "--private")
    box.sh("git checkout -q main")
    box.cli("install", "--no-private")
    assert "Whole cents" in box.read("PROGRESS.md")


def test_going_shared_names_a_constraint_that_it_takes_out(box):
    box.cli("checkpoint", "--constraint", "Whole cents")
    box.commit()
    box.cli("install", "--private")
    box.write(f"{HOME}/PROGRESS.md", progress())
    assert "Took a constraint out of PROGRESS.md" in box.cli("install", "--no-private")


def test_going_private_does_not_speak_of_hooks_that_it_has_just_removed(bare):
    bare.cli("install")
    assert "in project scope" not in bare.cli("install", "--private")


def test_going_shared_on_a_branch_keeps_the_default_branchs_progress_too(guest):
    guest.cli("config", "set", "memory.per_branch", "true")
    guest.cli("checkpoint", "--goal", "main goal")
    guest.sh("git checkout -qb cart")
    guest.cli("checkpoint", "--goal", "cart goal")
    guest.cli("install", "--no-private")
    assert guest.json("status")["goal"] == "cart goal" and "main goal" in guest.read("PROGRESS.md")


def test_our_lines_go_from_files_that_also_have_uncommitted_lines_of_the_users(bare):
    bare.write("AGENTS.md", "Theirs.\n")
    bare.commit()
    bare.write("AGENTS.md", "Theirs.\nMine.\n")
    bare.write(".gitattributes", "*.png binary\n")
    bare.cli("install")
    bare.cli("install", "--private")
    assert bare.read("AGENTS.md") == "Theirs.\nMine.\n"
    attributes = bare.read(".gitattributes")
    assert attributes.startswith("*.png binary\n") and "memory-harness" not in attributes
