"""Installing hides none of the team's instructions from any host."""

import itertools

import pytest

from memory_harness import hosts
from tests.support import releases
from tests.support.instruction_files import BLOCK, NAMES, blocks_sent, teams_words

WORDS = "Be brief.\n"
PROTOCOL = "End each turn that changed files"
INSTALLS = ["install", "init", "install --scope user", "doctor --fix"]


def read_by_all(box):
    return {host: teams_words(host, box.root) for host in hosts.NAMES}


def with_block(box):
    return [name for name in NAMES if (box.root / name).exists() and BLOCK.search(box.read(name))]


def warnings(box):
    findings = box.json("doctor", status=None)["findings"]
    return [f"{row['detail']} {row['fix']}" for row in findings if row["check"] == "instructions"]


@pytest.mark.slow
@pytest.mark.parametrize("first", hosts.NAMES)
@pytest.mark.parametrize("names", ["CLAUDE.md", "AGENTS.md", "CLAUDE.md AGENTS.md"])
def test_after_any_two_installs_every_host_reads_the_teams_words_as_before(bare, names, first):
    for name in names.split():
        bare.write(name, f"The words of {name}\n")
    before = read_by_all(bare)
    bare.cli("install", "--host", first)
    bare.commit()
    for second in hosts.NAMES:
        bare.cli("install", "--host", second)
        assert read_by_all(bare) == before, second
        assert max(blocks_sent(host, bare.root) for host in (first, second)) <= 1, second
        bare.sh("git checkout -q -- . && git clean -fdq")


@pytest.mark.parametrize("name", NAMES)
def test_whichever_file_the_team_has_it_is_read_as_before(bare, name):
    bare.write(name, WORDS)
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
@pytest.mark.parametrize("name", ["CLAUDE.md", "../CLAUDE.md", "web/src/CLAUDE.md", "CONTEXT.md"])
def test_no_file_is_made_that_would_hide_one_beside_above_or_below_it(bare, name, in_git):
    project = bare.root / "api"
    project.mkdir()
    bare.write(f"api/{name}", WORDS)
    if not in_git:
        bare.sh("rm -rf .git")
    assert f"AGENTS.md would hide {name}" in bare.cli("init", "--host", "codex", cwd=project)
    assert not (project / "AGENTS.md").exists() and bare.read(f"api/{name}") == WORDS


@pytest.mark.parametrize("names", ["../CLAUDE.md", "CLAUDE.local.md", "a/CLAUDE.md a/AGENTS.md"])
def test_a_file_that_nobody_would_lose_is_no_obstacle(bare, names):
    for name in names.split():
        bare.write(name, WORDS)
    bare.cli("install")
    assert with_block(bare) == ["AGENTS.md"] and not warnings(bare)


def test_a_file_that_codex_is_set_to_fall_back_on_is_not_hidden(bare):
    bare.write(".codex/config.toml", 'project_doc_fallback_filenames = ["TEAM.md"]\n')
    bare.write("TEAM.md", WORDS)
    assert "AGENTS.md would hide TEAM.md" in bare.cli("install")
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


def test_a_host_that_reads_two_files_is_left_one_block(bare):
    bare.write("AGENTS.md", WORDS)
    bare.write("CLAUDE.md", "Be kind.\n")
    for host in ("claude", "codex"):
        bare.cli("install", "--host", host)
    assert with_block(bare) == ["AGENTS.md", "CLAUDE.md"]
    assert "Removed the protocol from CLAUDE.md" in bare.cli("install", "--host", "copilot")
    assert "Copilot CLI would read it twice" in bare.cli("install")
    assert with_block(bare) == ["AGENTS.md"]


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
