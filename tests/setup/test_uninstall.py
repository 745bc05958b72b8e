"""The last `uninstall` leaves the project, git's settings and the home folder as they were."""

import itertools
import json
import re
import stat

import pytest

from memory_harness import hosts
from tests.support import releases

# The memory; the tool's own programs, which serve every project; and git's store.
STAYS = re.compile(
    r"/\.agent-memory(/|$)|/\.git/(?!config$|info(/|$))"
    r"|^home/\.local(/share(/memory-harness(/(hooks|bin)(/.*)?|/receipts|/sessions)?)?)?$"
)
HIDES_MEMORY = re.compile(rb"# Memory Harness\r?\n/\.agent-memory/(private|state)/\r?\n")
WAYS = {"project": (), "user": ("--scope", "user"), "private": ("--private",)}
SINGLES = [(host, way) for host in hosts.NAMES for way in WAYS] + [("claude", "local")]
SETTINGS = (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json")


def snapshot(box):
    found = {}
    for path in (*box.root.rglob("*"), *box.home.rglob("*")):
        name = str(path.relative_to(box.folder))
        if not STAYS.search(name):
            content = HIDES_MEMORY.sub(b"", path.read_bytes()) if path.is_file() else None
            found[name] = (content, stat.S_IMODE(path.lstat().st_mode))
    return found


def install(box, host, way, *more):
    if way == "user":
        box.cli("init", "--host", host)
    box.cli("install", "--host", host, *WAYS.get(way, ("--scope", way)), *more)


def uninstall(box, host, way):
    scope = () if way == "private" else ("--scope", way)
    box.cli("uninstall", "--host", host, *scope)


def untouched(box):
    box.sh("rm ~/.gitconfig")


def lived_in(box):
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):
        box.write(name, f"\ufeffThe team's {name}\r\nNo last line break")
    box.write(".gitattributes", "*.png binary\r\n*.sh eol=lf")
    box.write(".gitignore", "*.log")
    box.commit()
    box.write(".git/info/attributes", "*.bin -diff")
    box.write(".git/info/exclude", "*.swp\r\n*.bak\n")
    for name, top in itertools.product(SETTINGS, (box.root, box.home)):
        box.write(top / name, '{\r\n\t"description": "mine",\r\n\t"hooks": {}\r\n}')


def with_empty_things(box):
    folders = ".claude .codex .gemini .pi .qwen .github .opencode .copilot .config .agents/skills"
    box.sh(f"mkdir -p {folders}; touch .gitattributes AGENTS.md .git/info/attributes")
    box.sh(f"cd; mkdir -p {folders}; : > .gitconfig")


@pytest.mark.parametrize("prepare", [untouched, lived_in, with_empty_things])
@pytest.mark.parametrize(("host", "way"), SINGLES)
def test_one_host_leaves_only_the_memory(bare, host, way, prepare):
    prepare(bare)
    before = snapshot(bare)
    install(bare, host, way, *["--statusline"] * (host == "claude"))
    assert snapshot(bare) != before
    uninstall(bare, host, way)
    assert snapshot(bare) == before
    shown = bare.sh("git status --porcelain -uall")
    assert "/state/" not in shown and (".agent-memory" in shown) == (way != "private")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("host", "way"),
    [
        *itertools.product(hosts.NAMES, ["project"]),
        *itertools.product(["claude", "codex"], ["user", "private"]),
    ],
)
def test_of_two_hosts_the_first_to_go_leaves_the_other_whole(bare, host, way):
    bare.write("CLAUDE.md", "Be brief.\n")
    bare.write("AGENTS.md", "Be kind.\n")
    bare.commit()
    before = snapshot(bare)
    install(bare, host, way)
    alone = snapshot(bare)
    uninstall(bare, host, way)
    for number, other in enumerate(name for name in hosts.NAMES if name != host):
        for name in (host, other)[:: 1 if number % 2 else -1]:
            install(bare, name, way)
        uninstall(bare, other, way)
        now = snapshot(bare)
        # The block may be in another file that this host reads, or be left to its hooks.
        assert {name for name in now | alone if now.get(name) != alone.get(name)} <= {
            f"{bare.root.name}/{name}" for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
        }, other
        uninstall(bare, host, way)
        assert snapshot(bare) == before, other


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("ways", [("local", "project"), ("user", "project"), ("local", "user")])
def test_hosts_in_different_scopes_leave_nothing_in_either_order(bare, ways, order):
    before = snapshot(bare)
    both = list(zip(("claude", "codex"), ways, strict=True))
    for host, way in both:
        install(bare, host, way)
    first, last = both[::order]
    uninstall(bare, *first)
    assert bare.sh("git check-attr merge PROGRESS.md").endswith("memory-harness\n")
    assert "merge-driver" in bare.sh("git config merge.memory-harness.driver")
    uninstall(bare, *last)
    assert snapshot(bare) == before


@pytest.mark.parametrize("way", ["project", "local"])
def test_the_lines_of_a_memory_file_that_has_moved_go_too(bare, way):
    before = snapshot(bare)
    install(bare, "claude", way)
    bare.cli("config", "set", "paths.progress", "the notes/NOW.md")
    bare.cli("doctor", "--fix")
    bare.cli("config", "set", "paths.progress", "STATE.md")
    uninstall(bare, "claude", way)
    assert snapshot(bare) == before


def test_another_project_of_the_repository_keeps_its_attributes(bare):
    bare.sh("mkdir -p api/.agent-memory")
    bare.cli("install", "--scope", "local", cwd=bare.root / "api")
    theirs = bare.read(".git/info/attributes")
    install(bare, "claude", "local")
    uninstall(bare, "claude", "local")
    assert bare.read(".git/info/attributes") == theirs


@pytest.mark.parametrize("local", ["{}", '{"statusLine": {"command": "date"}}'])
def test_a_personal_status_line_comes_back(bare, local):
    bare.write(bare.home / SETTINGS[0], json.dumps({"statusLine": {"command": "pwd"}}))
    bare.write(".claude/settings.local.json", local)
    before = snapshot(bare)
    install(bare, "claude", "project", "--statusline")
    uninstall(bare, "claude", "project")
    assert snapshot(bare) == before


def test_private_hooks_stay_hidden_while_another_worktree_has_them(bare):
    other = bare.folder / "other"
    bare.sh("git worktree add -q ../other")
    install(bare, "codex", "private")
    bare.cli("install", "--host", "codex", "--private", cwd=other)
    uninstall(bare, "codex", "private")
    assert bare.sh("git status --porcelain", cwd=other) == ""
    bare.cli("uninstall", "--host", "codex", cwd=other)
    assert ".codex" not in bare.read(".git/info/exclude")


@pytest.mark.parametrize("host", hosts.NAMES)
def test_what_the_last_release_installed_is_taken_back(bare, host):
    bare.write("CLAUDE.md", "Be brief.\n")
    bare.commit()
    before = snapshot(bare)
    releases.install_second(bare, host, "GEMINI.md" if host == "gemini" else "AGENTS.md")
    bare.cli("uninstall", "--host", host)
    assert snapshot(bare) == before


def merges_with_the_driver(box, folder):
    attribute = box.sh("git check-attr merge PROGRESS.md", cwd=folder)
    driver = box.sh("git config merge.memory-harness.driver || true", cwd=folder)
    return attribute.endswith("memory-harness\n") and "merge-driver" in driver


@pytest.mark.parametrize("scope", ["project", "local"])
@pytest.mark.parametrize(
    ("making", "place"),
    [("git worktree add -q ../other", "../other"), ("mkdir -p api/.agent-memory", "api")],
)
def test_what_a_clone_shares_goes_with_the_last_of_its_projects(bare, making, place, scope):
    bare.sh(making)
    other = (bare.root / place).resolve()
    for folder in (other, bare.root):
        bare.cli("install", "--scope", scope, cwd=folder)
    assert f"stays, as {other} has the hooks" in bare.cli("uninstall", "--scope", scope)
    assert merges_with_the_driver(bare, other)
    bare.cli("uninstall", "--scope", scope, cwd=other)
    assert "memory-harness" not in bare.read(".git/config")
    assert not (bare.root / ".git/info/attributes").exists()


@pytest.mark.parametrize("way", ["project", "user"])
def test_a_team_that_has_committed_the_plugin_keeps_its_files(bare, way):
    bare.write(SETTINGS[0], json.dumps({"enabledPlugins": {"memory-harness@ours": True}}))
    bare.cli("init")
    bare.commit()
    install(bare, "codex", way)
    uninstall(bare, "codex", way)
    assert bare.sh("git status --porcelain") == "" and merges_with_the_driver(bare, bare.root)


def test_a_clone_with_the_teams_hooks_keeps_a_driver_when_the_users_goes(box):
    box.sh("git config --remove-section merge.memory-harness")
    install(box, "codex", "user")
    uninstall(box, "codex", "user")
    assert box.sh("git status --porcelain") == "" and merges_with_the_driver(box, box.root)


def test_the_users_driver_stays_for_the_projects_of_their_plugin(bare):
    key = "memory-harness@ours"
    bare.write(bare.home / SETTINGS[0], json.dumps({"enabledPlugins": {key: True}}))
    registry = bare.home / ".claude/plugins/installed_plugins.json"
    bare.write(registry, json.dumps({"plugins": {key: []}}))
    install(bare, "codex", "user")
    uninstall(bare, "codex", "user")
    assert "merge-driver" in bare.read(bare.home / ".gitconfig")


def test_user_scope_changes_the_teams_files_only_with_its_hooks_and_says_so(bare):
    bare.cli("init")
    bare.commit()
    assert "--scope project` removes them" in bare.cli("uninstall", "--scope", "user")
    assert bare.sh("git status --porcelain") == ""
    bare.cli("install", "--scope", "user")
    assert "do not commit" in bare.cli("uninstall", "--scope", "user")
    assert bare.sh("git status --porcelain") == " D .gitattributes\n D AGENTS.md\n"
