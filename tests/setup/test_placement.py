"""Installing changes for no host which of the team's files of instructions it reads."""

import itertools

import pytest

from memory_harness import hosts
from tests.support import releases
from tests.support.instruction_files import BLOCK, NAMES, blocks_sent, teams_words

WORDS = "Be brief.\n"
PROTOCOL = "End each turn that changed files"
INSTALLS = ["install", "init", "install --scope user", "doctor --fix"]


def read_by_all(box):
    """The team's words that each host is sent, and the files that there are to read."""
    present = [name for name in NAMES if (box.root / name).exists()]
    return {host: teams_words(host, box.root) for host in hosts.NAMES}, present


def with_block(box):
    return [name for name in NAMES if (box.root / name).exists() and BLOCK.search(box.read(name))]


def warnings(box):
    findings = box.json("doctor", status=None)["findings"]
    return [f"{row['detail']} {row['fix']}" for row in findings if row["check"] == "instructions"]


@pytest.mark.slow
@pytest.mark.parametrize("first", hosts.NAMES)
@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
def test_after_any_two_installs_every_host_reads_the_teams_words_as_before(bare, name, first):
    bare.write(name, WORDS)
    before = read_by_all(bare)
    bare.cli("install", "--host", first)
    bare.commit()
    for second in (host for host in hosts.NAMES if host != first):
        bare.cli("install", "--host", second)
        assert read_by_all(bare) == before, second
        assert max(blocks_sent(host, bare.root) for host in (first, second)) <= 1, second
        bare.sh("git checkout -q -- . && git clean -fdq")


@pytest.mark.parametrize("names", [*sorted({*NAMES} - {"CLAUDE.local.md"}), "CLAUDE.md AGENTS.md"])
def test_whichever_file_the_team_has_it_is_read_as_before(bare, names):
    for name in names.split():
        bare.write(name, f"The words of {name}\n")
    before = read_by_all(bare)
    for host in hosts.NAMES:
        bare.cli("init", "--host", host)
        assert read_by_all(bare) == before, host


@pytest.mark.parametrize("way", ["--private", "--scope user"])
def test_the_other_ways_to_install_and_repair_write_no_such_file(bare, way):
    bare.write("CLAUDE.md", WORDS)
    for host in hosts.NAMES:
        bare.cli("install", "--host", host, *way.split())
    bare.cli("doctor", "--fix", status=None)
    assert [name for name in NAMES if (bare.root / name).exists()] == ["CLAUDE.md"]
    assert bare.read("CLAUDE.md") == WORDS


@pytest.mark.parametrize("host", hosts.NAMES)
def test_a_project_without_instructions_gets_the_hosts_usual_file(bare, host):
    bare.cli("init", "--host", host)
    assert with_block(bare) == ["GEMINI.md" if host == "gemini" else "AGENTS.md"]


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("name", ["GEMINI.md", "../CLAUDE.md", "web/src/CLAUDE.md", "CONTEXT.md"])
def test_no_file_is_made_beside_above_or_below_one_of_the_teams(bare, name, in_git):
    project = bare.root / "api"
    project.mkdir()
    bare.write(f"api/{name}", WORDS)
    if not in_git:
        bare.sh("rm -rf .git")
    assert f"the project has {name}" in bare.cli("init", "--host", "codex", cwd=project)
    assert not (project / "AGENTS.md").exists() and bare.read(f"api/{name}") == WORDS


@pytest.mark.parametrize("name", ["../CLAUDE.md", "CLAUDE.local.md"])
def test_a_file_that_is_not_the_teams_is_no_obstacle(bare, name):
    bare.write(name, WORDS)
    bare.cli("install")
    assert with_block(bare) == ["AGENTS.md"] and not warnings(bare)


def test_a_project_without_git_does_not_take_the_users_own_file_for_the_teams(bare):
    bare.write(bare.home / ".claude/CLAUDE.md", WORDS)
    project = bare.home / "notes"
    project.mkdir()
    bare.cli("init", cwd=project)
    assert (project / "AGENTS.md").exists()


@pytest.mark.parametrize("making", ["touch GEMINI.md", "ln -s generated.md AGENTS.md"])
def test_an_empty_file_or_a_broken_link_is_the_teams_too(bare, making):
    bare.sh(making)
    bare.cli("init")
    assert not (bare.root / "AGENTS.md").exists()


def test_an_empty_file_gets_no_block_with_which_it_would_hide_another(bare):
    bare.write("AGENTS.md", WORDS)
    bare.write("AGENTS.override.md", "")
    assert "would hide AGENTS.md" in bare.cli("init", "--host", "codex")
    assert bare.read("AGENTS.override.md") == ""


def test_a_file_that_codex_is_set_to_fall_back_on_is_not_hidden(bare):
    bare.write(".codex/config.toml", 'project_doc_fallback_filenames = ["TEAM.md"]\n')
    bare.write("TEAM.md", WORDS)
    assert "the project has TEAM.md" in bare.cli("install")
    bare.cli("install", "--host", "codex")
    assert not with_block(bare) and bare.read("TEAM.md") == WORDS


def test_a_host_without_a_block_gets_the_protocol_once_and_again_after_a_compaction(bare):
    bare.write("web/CLAUDE.md", WORDS)
    agent = bare.installed().agent()
    assert not with_block(bare)
    assert agent.start().context.count(PROTOCOL) == 1
    assert PROTOCOL not in agent.prompt().context
    agent.compact()
    assert agent.start("compact").context.count(PROTOCOL) == 1


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("making", "carriers"),
    [
        ("ln -s AGENTS.md CLAUDE.md", ["AGENTS.md", "CLAUDE.md"]),
        ("cp AGENTS.md CLAUDE.md", ["AGENTS.md", "CLAUDE.md"]),
        ("echo 'See @AGENTS.md.' > CLAUDE.md", ["AGENTS.md"]),
    ],
)
def test_a_link_a_copy_or_an_import_gives_one_block(bare, making, carriers, order):
    bare.write("AGENTS.md", WORDS)
    bare.sh(making)
    bare.commit()
    before = read_by_all(bare)
    first, second = ("claude", "codex")[::order]
    for command in (f"install --host {first}", f"install --host {second}"):
        bare.cli(*command.split())
        assert with_block(bare) == carriers and read_by_all(bare) == before
    bare.cli("uninstall", "--host", first)
    assert with_block(bare) == carriers and blocks_sent("copilot", bare.root) == 1
    bare.cli("uninstall", "--host", second)
    assert bare.sh("git diff") == ""


def test_a_host_that_reads_two_files_neither_adds_a_block_nor_takes_anothers(bare):
    bare.write("AGENTS.md", WORDS)
    bare.write("CLAUDE.md", "Be kind.\n")
    for host in ("claude", "copilot"):
        bare.cli("install", "--host", host)
    assert with_block(bare) == ["CLAUDE.md"]
    for host in ("codex", "copilot"):
        bare.cli("install", "--host", host)
    assert with_block(bare) == ["AGENTS.md", "CLAUDE.md"]


@pytest.fixture
def hidden(bare):
    bare.write("CLAUDE.md", WORDS)
    bare.commit()
    releases.install_second(bare, "copilot", "AGENTS.md")
    bare.commit()
    assert teams_words("pi", bare.root) == []
    return bare


@pytest.mark.parametrize(("command", "saving"), list(zip(INSTALLS, itertools.cycle(["", "crlf"]))))
def test_a_file_of_ours_that_hides_the_teams_is_named_and_taken_back(hidden, command, saving):
    if saving:
        hidden.write("AGENTS.md", "\ufeff" + releases.SECOND_BLOCK.replace("\n", " \r\n"))
    (warning,) = warnings(hidden)
    assert "AGENTS.md has only the protocol block, and hides CLAUDE.md" in warning
    hidden.cli(*command.split(), status=None)
    assert not (hidden.root / "AGENTS.md").exists() and not warnings(hidden)
    assert teams_words("pi", hidden.root) == [WORDS.strip()]
    assert with_block(hidden) == ["CLAUDE.md"]


def test_install_says_what_it_would_mend_and_then_what_to_commit(hidden):
    assert "Would remove AGENTS.md, which hides CLAUDE.md" in hidden.cli("install", "--dry-run")
    (line,) = [line for line in hidden.cli("install").splitlines() if "git add" in line]
    hidden.sh(line.partition(": ")[2])
    assert hidden.sh("git diff") == ""


@pytest.mark.parametrize("way", ["--private", "--scope local"])
def test_an_install_that_may_change_no_tracked_file_leaves_it_to_doctor(hidden, way):
    hidden.cli("install", *way.split())
    assert hidden.sh("git diff") == "" and len(warnings(hidden)) == 1


@pytest.mark.parametrize(
    ("content", "words"), [("{}Ours now.\n", ["Ours now."]), ("\n{}", [])], ids=["added", "blank"]
)
def test_a_file_that_the_team_made_or_has_written_in_is_theirs(hidden, content, words):
    hidden.write("AGENTS.md", content.format(releases.SECOND_BLOCK))
    assert not warnings(hidden)
    hidden.cli("install", "--host", "copilot")
    assert teams_words("pi", hidden.root) == words


def test_a_file_that_only_imports_ours_is_not_hidden_by_it(box):
    box.write("CLAUDE.md", "@AGENTS.md\n")
    box.cli("install")
    assert with_block(box) == ["AGENTS.md"] and not warnings(box)


@pytest.mark.parametrize(
    "rest", ["<!-- Ours. -->\n", "Ours.\n<!-- memory-harness:end -->\n"], ids=["comment", "end"]
)
def test_whatever_follows_the_block_is_kept(hidden, rest):
    hidden.write("AGENTS.md", releases.SECOND_BLOCK + rest)
    hidden.cli("doctor", "--fix", status=None)
    hidden.cli("uninstall", "--host", "copilot")
    assert hidden.read("AGENTS.md") == rest


def test_words_inside_the_block_of_a_deleted_file_are_kept_where_install_says(hidden):
    edited = releases.SECOND_BLOCK.replace("End a turn", "Ours. End a turn")
    hidden.write("AGENTS.md", edited.replace("\n", "\r\n").encode("utf-16"))
    (line,) = [line for line in hidden.cli("install").splitlines() if "hid CLAUDE.md" in line]
    assert not (hidden.root / "AGENTS.md").exists()
    assert hidden.read(line.split()[-1]) == edited


@pytest.mark.parametrize(
    ("making", "name"),
    [
        ("echo 'See @AGENTS.md.' >> CLAUDE.md", "CLAUDE.md"),
        ("mkdir web; echo @../AGENTS.md > web/GEMINI.md", "web/GEMINI.md"),
        ("ln -s AGENTS.md QWEN.md", "QWEN.md"),
    ],
)
def test_a_file_that_another_imports_or_links_to_is_named_but_not_deleted(hidden, making, name):
    hidden.sh(making)
    assert "Would remove" not in hidden.cli("install", "--dry-run")
    assert f"{name} refers to it" in hidden.cli("install")
    assert f"{name} refers to it" in warnings(hidden)[0]
    assert (hidden.root / "AGENTS.md").exists()


def test_uninstall_leaves_no_empty_file_to_hide_the_one_that_imported_it(box):
    box.write("CLAUDE.md", f"@AGENTS.md\n{WORDS}")
    box.cli("uninstall")
    assert box.read("CLAUDE.md") == f"@AGENTS.md\n{WORDS}"
    assert not (box.root / "AGENTS.md").exists()


def test_uninstall_breaks_no_link_to_the_file_that_it_made(box):
    box.sh("ln -s AGENTS.md CLAUDE.md")
    box.cli("uninstall")
    assert box.read("CLAUDE.md") == ""
