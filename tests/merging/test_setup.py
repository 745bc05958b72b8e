"""git's attributes and settings, as this release writes them and as the last one left them."""

import shlex

import pytest

from memory_harness.setup import merge_setup

LESSONS = ".agent-memory/lessons.md"
CLONES_OWN = ".git/info/attributes"
USERS_LINES = "*.png binary\n/CHANGELOG.md merge=union\n"
RELEASED_LINES = """/DECISIONS.md merge=union
/.agent-memory/lessons.md merge=union
/.agent-memory/preferences.md merge=union
/.agent-memory/archive/decisions-*.md merge=union
/.agent-memory/branches/*/*.md merge=union
/PROGRESS.md merge=memory-harness
/.agent-memory/tasks.json merge=memory-harness
/.agent-memory/config.toml merge=memory-harness
/.agent-memory/RULES.md merge=memory-harness
/.agent-memory/boot/*.md merge=memory-harness
/.agent-memory/notes/**/*.md merge=memory-harness
/.agent-memory/branches/*/PROGRESS.md merge=memory-harness
/.agent-memory/branches/*/tasks.json merge=memory-harness
"""
PRESENT_LINES = RELEASED_LINES.replace("union", "memory-harness")
RELEASED_COMMAND = (
    'h="$HOME/.local/share/memory-harness/bin/memory-harness"; '
    '[ -x "$h" ] && "$h" merge-driver -- %O %A %B %P && exit 0; '
    "exec git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)


@pytest.fixture
def released(box):
    for name in (".gitattributes", CLONES_OWN):
        box.write(name, USERS_LINES + RELEASED_LINES)
    for place in ("--local", "--global"):
        box.sh(f"git config {place} merge.memory-harness.driver {shlex.quote(RELEASED_COMMAND)}")
    box.commit()
    return box


def complaints(box):
    findings = box.json("doctor")["findings"]
    return [finding["detail"] for finding in findings if finding["check"] == "merging"]


def on_both_branches(box, command):
    box.commit()
    for name in ("other", "mine"):
        box.sh(f"git checkout -qb {name} main; {command}", NAME=name)
        box.commit()


def test_the_released_set_up_merges_until_install_is_run_again(released):
    on_both_branches(released, f"echo - $NAME >> {LESSONS}; sed -i s/cart/$NAME/ PROGRESS.md")
    released.sh("git merge --no-edit other")
    assert released.read(LESSONS).endswith("- mine\n- other\n")
    assert released.json("status")["next"] == "Write the mine."


def test_under_the_released_command_a_conflict_is_marked_once(released):
    released.write(".agent-memory/RULES.md", "- Ask nobody\n")
    on_both_branches(released, "echo - Ask $NAME > .agent-memory/RULES.md")
    released.sh("! git merge other")
    expected = "<<<<<<< ours\n- Ask mine\n=======\n- Ask other\n>>>>>>> theirs\n"
    assert released.read(".agent-memory/RULES.md") == expected


@pytest.mark.parametrize("command", ["install", "install --scope user", "doctor --fix"])
def test_the_released_lines_are_reported_and_replaced_and_the_users_stay(released, command):
    assert len([said for said in complaints(released) if "merge=union" in said]) == 2
    released.cli(*command.split())
    for name in (".gitattributes", CLONES_OWN):
        assert released.read(name) == USERS_LINES + PRESENT_LINES
    commands = released.sh("git config --get-all merge.memory-harness.driver").splitlines()
    assert commands == [merge_setup.COMMAND, merge_setup.COMMAND]
    assert complaints(released) == []


def test_a_local_install_outranks_the_committed_lines_and_leaves_them(released):
    released.sh(f"rm {CLONES_OWN}")
    released.cli("install", "--scope", "local")
    assert released.sh("git diff") == ""
    assert released.sh(f"git check-attr merge {LESSONS}").endswith(": memory-harness\n")


@pytest.mark.parametrize("who", ["the one who upgrades", "a teammate", "a private user"])
def test_a_branch_from_before_the_upgrade_gets_no_deleted_entry_back(released, who):
    released.sh(f"rm {CLONES_OWN}")
    released.write(LESSONS, "- kept\n- deleted\n")
    released.commit()
    released.sh("git branch old")
    if who == "a teammate":
        released.write(".gitattributes", USERS_LINES + PRESENT_LINES)
        released.commit()
    released.cli("install", *(["--private"] if who == "a private user" else []))
    released.write(LESSONS, "- kept\n")
    released.commit()
    released.sh(f"git checkout -q old; echo - new >> {LESSONS}")
    released.commit()
    released.sh("git merge --no-edit main")
    assert released.read(LESSONS) == "- kept\n- new\n"


def test_going_private_takes_back_the_released_lines_that_were_never_committed(box):
    box.write(".gitattributes", USERS_LINES + RELEASED_LINES)
    box.sh("git rm -q --cached --ignore-unmatch .gitattributes; git commit -qm c --allow-empty")
    box.cli("install", "--private")
    assert box.read(".gitattributes") == USERS_LINES


@pytest.mark.parametrize("role", ["progress", "decisions"])
def test_a_memory_file_at_a_new_path_is_reported_until_it_is_merged_too(box, role):
    box.cli("config", "set", f"paths.{role}", "docs/MOVED.md")
    assert complaints(box)
    box.cli("doctor", "--fix")
    assert box.sh("git check-attr merge docs/MOVED.md").endswith(": memory-harness\n")


def test_a_merge_that_the_user_chose_for_a_memory_file_is_left_alone(bare):
    own = "/DECISIONS.md merge=binary\r\n/PROGRESS.md eol=lf\r\n"
    bare.write(".gitattributes", own)
    bare.cli("install")
    ways = bare.sh("git check-attr merge DECISIONS.md PROGRESS.md")
    assert ways == "DECISIONS.md: merge: binary\nPROGRESS.md: merge: memory-harness\n"
    bare.cli("uninstall")
    assert (bare.root / ".gitattributes").read_bytes() == own.encode()


def test_uninstall_removes_our_lines_old_and_new(released):
    released.cli("uninstall", "--dry-run")
    assert released.sh("git diff") == ""
    released.cli("uninstall")
    assert released.read(".gitattributes") == released.read(CLONES_OWN) == USERS_LINES


def test_the_lines_stay_while_any_host_has_the_hooks(box):
    box.cli("install", "--host", "codex")
    box.cli("uninstall")
    assert box.read(".gitattributes") == PRESENT_LINES
    box.cli("uninstall", "--host", "codex")
    assert not (box.root / ".gitattributes").exists()


def test_a_teammate_without_the_tool_gets_gits_text_merge(box):
    box.write(LESSONS, "- kept\n- deleted\n")
    on_both_branches(box, f"[ $NAME = mine ] && sed -i 2d {LESSONS} || echo - new >> {LESSONS}")
    box.sh("git clone -q . ../clone; cd ../clone; ! git merge origin/other")
    text = box.read(f"../clone/{LESSONS}")
    assert text.startswith("- kept\n<<<<<<< ") and "- new\n>>>>>>> " in text


def test_local_scope_says_how_to_remove_the_committed_lines_that_it_leaves(bare):
    bare.cli("init")
    bare.cli("install", "--scope", "local")
    assert "`memory-harness uninstall --scope project`" in bare.cli("uninstall", "--scope", "local")
    assert bare.read(".gitattributes") == PRESENT_LINES
    bare.cli("uninstall", "--scope", "project")
    assert not (bare.root / ".gitattributes").exists()
