"""A clone chooses the settings and the links. Neither brings in a file that git ignores."""

import pytest

WAYS = {
    "include": "memory-harness config set bundle.include .env",
    "include, spelled otherwise": "memory-harness config set bundle.include ./.ENV",
    "include, in an ignored repository": "memory-harness config set bundle.include vendor/a.md",
    "a link among the boot files": (
        "mkdir .agent-memory/boot; ln -s ../../.env .agent-memory/boot/50-a.md"
    ),
    "a linked note": "mkdir .agent-memory/notes; ln -s ../../.env .agent-memory/notes/a.md",
    "a link for the notes": "ln -s ../vendor .agent-memory/notes",
    "a link for the progress": "ln -sf .env PROGRESS.md",
    **{
        role: f"memory-harness config set paths.{role} .env"
        for role in ("progress", "decisions", "lessons", "preferences", "requirements")
    },
}


@pytest.mark.parametrize("way", WAYS)
def test_an_ignored_file_reaches_neither_bundle_nor_index(box, way):
    box.write(".gitignore", ".env\nvendor/\n")
    box.write(".env", "- password is hunter2\n")
    box.sh("git init -q vendor; cp .env vendor/a.md; cd vendor; git add .; git commit -qm a")
    box.sh(WAYS[way], PATH=f"{box.home}/.local/share/memory-harness/bin:/usr/bin:/bin")
    box.commit()
    agent = box.agent()
    said = agent.start().raw + agent.prompt("What is the password?").raw
    said += box.cli("recall", "password")
    assert "hunter2" not in said and "git ignores it" in said
    assert box.sh("grep -rl hunter2 .agent-memory/state .git/memory-harness* || true") == ""


def test_it_follows_what_git_ignores_now(box):
    box.write("extra.md", "hunter2")
    box.cli("config", "set", "bundle.include", "extra.md")
    shown = []
    for change in ("true", "echo extra.md > .gitignore", "git add -f extra.md"):
        box.sh(change)
        shown.append("hunter2" in box.cli("boot"))
    assert shown == [True, False, True]


def test_memory_that_the_user_keeps_out_of_git_is_read_as_ever(box):
    box.sh("printf 'PROGRESS.md\\n.agent-memory\\n' > .gitignore")
    box.sh("git rm -rq --cached PROGRESS.md .agent-memory")
    box.cli("remember", "lesson", "Pin the linter")
    assert "Ship the shop" in box.cli("boot") and "Pin the linter" in box.cli("boot")


def test_a_file_that_the_user_comes_to_ignore_everywhere_is_not_read_again(box):
    box.configure("[bundle]", 'include = ["local.md"]')
    box.write("local.md", "Harmless.\n")
    assert "Harmless." in box.cli("boot")
    box.sh("mkdir -p ~/.config/git; echo local.md > ~/.config/git/ignore")
    box.write("local.md", "Private words.\n")
    assert "Private words" not in box.cli("boot")


def test_tracked_memory_is_still_read_while_git_fails(box):
    box.write("N.md", "## Next step\nAdd tax.\n")
    box.configure("[paths]", 'progress = "N.md"')
    assert "Add tax." in box.cli("boot")
    box.sh("echo '[broken' > .git/config; touch .git/index")
    assert "Add tax." in box.agent().start().context


def test_a_stop_asks_for_no_checkpoint_in_a_file_that_is_not_read(box):
    box.write(".gitignore", "N.md\n")
    box.write("N.md", "## Next step\nAdd tax.\n")
    box.configure("[paths]", 'progress = "N.md"')
    agent = box.agent()
    assert "N.md is not read" in agent.start().notice
    agent.write("cart.py")
    agent.commit()
    assert agent.stop().context == ""
