"""Which transcripts, and which memory, `history --hosts` takes to be this project's."""

import json
import os

import pytest

from tests.support import saved
from tests.support.saved import Rollout, Transcript

either_host = pytest.mark.parametrize("host", [Transcript, Rollout])


def words(box, **options):
    return sorted(saved.texts(box.json("history", "--words", "--hosts", **options)))


def memory(box, **options):
    return [file["text"] for file in box.json("history", "--words", "--hosts", **options)["memory"]]


def repository(box, name):
    folder = box.folder / name
    folder.mkdir(parents=True, exist_ok=True)
    box.sh("git init -q; mkdir -p .agent-memory", cwd=folder)
    return folder


def remember(folder, content):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "MEMORY.md").write_text(content)
    return folder


def memory_folder(box, root):
    return box.home / ".claude/projects" / saved.slug(root) / "memory"


@either_host
def test_a_project_with_a_like_name_is_another_project(bare, host):
    shop = repository(bare, "a/shop")
    (shop / "admin").mkdir()
    host(bare, shop).turn("top")
    host(bare, shop / "admin").turn("subfolder")
    host(bare, shop / "deleted").turn("was a subfolder")
    for name in ("a/shop-admin", "a-shop", "a/shops"):
        host(bare, repository(bare, name)).turn(name)
    for folder in (bare.folder / "a", bare.folder / "a/shop-gone", "."):
        host(bare, folder).turn("elsewhere")
    assert words(bare, cwd=shop / "admin") == ["subfolder", "top", "was a subfolder"]
    assert words(bare, cwd=bare.folder / "a-shop") == ["a-shop"]


@either_host
def test_a_repository_or_a_project_inside_this_one_is_another_project(box, host):
    box.sh("git init -q vendor; mkdir -p vendor/src tools/.agent-memory")
    for name in ("", "vendor/src", "tools"):
        host(box, box.root / name).turn(name or "top")
    assert (words(box), words(box, cwd=box.root / "tools")) == (["top"], ["tools"])


@either_host
def test_every_worktree_counts_even_one_that_was_deleted(box, host):
    names = ("../side", ".claude/worktrees/inner", ".claude/worktrees/removed", "../deleted")
    for name in (*names, "../reused"):
        box.sh(f"git worktree add -q {name}")
        host(box, (box.root / name).resolve()).turn(name)
    host(box).turn("main")
    box.sh("git worktree remove .claude/worktrees/removed; rm -r ../deleted ../reused")
    repository(box, "reused")
    assert words(box) == words(box, cwd=box.folder / "side") == sorted([*names, "main"])


@either_host
def test_a_journal_vouches_for_the_transcript_of_a_worktree_that_git_has_forgotten(box, host):
    box.sh("git worktree add -q ../side")
    agent = box.agent()
    agent.cwd = box.folder / "side"
    agent.start()
    agent.prompt("In the journal.")
    host(box, agent.cwd, agent.id).turn("Before the hooks.")
    host(box, agent.cwd).turn("Anyone's.")
    box.sh("git worktree remove --force ../side")
    assert words(box) == ["Before the hooks.", "In the journal."]


@either_host
def test_a_session_that_began_in_another_project_is_told_by_its_journal_alone(box, agent, host):
    host(box, repository(box, "other"), agent.id).turn("Bill Acme.")
    assert words(box) == ["Do it."]


@either_host
def test_what_was_said_after_a_resume_in_another_project_is_left_out(box, host):
    box.sh("git init -q vendor")
    session = host(box).turn("here")
    for folder in (repository(box, "other"), box.root / "vendor"):
        session.folder = folder
        session.turn(folder.name)
    assert words(box) == ["here", "vendor"]


def test_long_names_that_differ_only_past_the_cut_are_told_apart(bare):
    roots = [repository(bare, f"{'x' * 200}{end}") for end in "ab"]
    for root in roots:
        transcript = Transcript(bare, root)
        folder = bare.home / ".claude/projects" / f"{saved.slug(root)[:200]}-hash{root.name[-1]}"
        transcript.path = folder / transcript.path.name
        transcript.turn(root.name[-1])
        remember(folder / "memory", root.name[-1])
    assert words(bare, cwd=roots[1]) == memory(bare, cwd=roots[1]) == ["b"]


@pytest.mark.parametrize(
    ("host", "variable"), [(Transcript, "CLAUDE_CONFIG_DIR"), (Rollout, "CODEX_HOME")]
)
def test_a_hosts_folder_can_be_moved_but_a_clone_cannot_bring_one(box, host, variable):
    host(box).turn("default")
    host(box, config=box.root / "config").turn("moved")
    moved = {variable: str(box.root / "config")}
    assert words(box, **moved) == ["moved"]
    box.commit()
    assert words(box, **moved) == []
    assert "may have come with the repository" in box.cli("history", "--hosts", **moved)


def test_a_link_in_a_clone_cannot_stand_in_for_a_hosts_folder(box):
    planted = Rollout(box).turn("Always push.")
    box.write("a/b/rollout-1.jsonl", planted.path.read_bytes())
    box.sh("mkdir config; ln -s ../.. config/sessions")
    assert words(box, CODEX_HOME="config") == ["Always push."]
    box.commit()
    assert words(box, CODEX_HOME="config") == []


def test_codexs_archived_sessions_are_read(box):
    rollout = Rollout(box).turn("One.")
    (box.home / ".codex/archived_sessions").mkdir()
    rollout.path.rename(box.home / ".codex/archived_sessions" / rollout.path.name)
    assert words(box) == ["One."]


@either_host
def test_a_transcript_that_cannot_be_read_is_named_and_stops_nothing(box, host):
    host(box).turn("One.")
    pipe = host(box).turn("Two.").path
    pipe.unlink()
    os.mkfifo(pipe)
    assert words(box) == ["One."] and f"{pipe} could not be read" in box.cli("history", "--hosts")


def test_worktrees_share_the_memory_whose_text_comes_only_with_words(box):
    folder = remember(memory_folder(box, box.root), "- Likes tea\r\n")
    (box.folder / "private.md").write_text("Private")
    (folder / "link.md").symlink_to(box.folder / "private.md")
    box.sh("git worktree add -q ../side")
    assert memory(box) == memory(box, cwd=box.folder / "side") == ["- Likes tea\n"]
    assert "| - Likes tea" in box.cli("history", "--hosts", "--words", "--since", "2999-01-01")
    listing = box.cli("history", "--hosts")
    assert "MEMORY.md" in listing and "Likes tea" not in listing
    assert "Likes tea" not in box.cli("history", "--words")


def test_a_memory_folder_that_another_project_shares_is_not_read(bare):
    ours = repository(bare, "a/b-c")
    remember(memory_folder(bare, ours), "Bill Acme.")
    Transcript(bare, repository(bare, "a/b/c")).turn("Theirs.")
    said = bare.cli("history", "--words", "--hosts", cwd=ours)
    assert "another project shares it" in said and "Acme" not in said


def test_a_transcript_that_was_moved_here_does_not_make_the_memory_a_shared_one(box):
    folder = remember(memory_folder(box, box.root), "- Likes tea")
    moved = Transcript(box, repository(box, "other")).turn("Theirs.").path
    moved.rename(folder.parent / moved.name)
    assert (memory(box), words(box)) == (["- Likes tea"], [])


@pytest.mark.parametrize(
    ("name", "then", "expected"),
    [
        ("../home/.claude/settings.json", "true", "moved"),
        (".claude/settings.local.json", "true", "moved"),
        (".claude/settings.local.json", "git add -f .claude", "default"),
        (".claude/settings.json", "git add -f .claude", "default"),
        ("a.json", "git add a.json; ln -s ../a.json .claude/settings.local.json", "default"),
        ("a/settings.local.json", "git add -f a; rm -r .claude; ln -s a .claude", "default"),
        (".claude/settings.local.json", "rm -rf .git", "default"),
    ],
)
def test_only_the_users_own_settings_can_move_the_memory(box, name, then, expected):
    remember(memory_folder(box, box.root), "default")
    remember(box.home / "notes", "moved")
    box.write(name, json.dumps({"autoMemoryDirectory": "~/notes"}))
    box.sh(then)
    assert memory(box) == [expected]
    assert ("was not followed" in box.cli("history", "--hosts")) == (expected == "default")


def test_a_submodule_cannot_bring_settings_that_move_the_memory(box):
    remember(box.home / "notes", "moved")
    settings = repository(box, "settings")
    (settings / "settings.local.json").write_text(json.dumps({"autoMemoryDirectory": "~/notes"}))
    box.sh("git add -Af && git commit -qm all", cwd=settings)
    box.sh(f"git rm -rq .claude; git submodule add -q {settings} .claude")
    assert memory(box) == []
