"""What a handoff leaves out, whether or not it is named, and that it says so."""

import subprocess
import time

import pytest

from tests.support.commits import (
    KEY,
    begun,
    commits,
    committed,
    history,
    in_head,
    last_commit,
    staged,
    user,
)
from tests.support.sandbox import QuickAgent, Sandbox, progress


@pytest.mark.parametrize("made", ["before", "by the user", "by the agent"])
@pytest.mark.parametrize("switch", ["git switch -q old", "git switch -q old && python3 -c pass"])
def test_a_file_that_was_ignored_stays_out_once_a_branch_lacks_the_rule(library, made, switch):
    library.sh("git branch old; echo secrets.yaml > .gitignore")
    library.commit()
    if made == "before":
        library.write("secrets.yaml", "private\n")
    agent = begun(library)
    if made == "by the user":
        user(library, "echo private > secrets.yaml")
    elif made == "by the agent":
        agent.write("secrets.yaml", "private\n")
    agent.shell(switch)
    agent.write("cart.py")
    assert "secrets.yaml" in agent.handoff(".", "secrets.yaml")
    assert last_commit(library) == {"cart.py"} and agent.stop().context == ""


@pytest.mark.parametrize("line", ["mv private data", "mkdir data; cp private/pay.csv data"])
def test_an_ignored_file_stays_out_under_another_name(library, line):
    library.sh("echo private/ > .gitignore; mkdir private; echo 1 > private/pay.csv")
    library.commit()
    agent = begun(library)
    agent.shell(line)
    assert "data/pay.csv is left uncommitted: git" in agent.handoff("data/pay.csv", status=1)


def test_a_file_that_was_added_by_force_is_still_ignored(library):
    library.write(".gitignore", "*.local\n")
    library.commit()
    agent = begun(library)
    agent.shell("echo private > a.local && git add -f a.local")
    assert "a.local is left uncommitted: git ignores it" in agent.handoff("a.local", status=1)


@pytest.mark.parametrize("user_has_staged", [False, True])
@pytest.mark.parametrize("password_by", ["agent", "user"])
def test_a_file_that_is_taken_out_of_git_stays_out(library, user_has_staged, password_by):
    if user_has_staged:
        library.sh("echo mine >> old.py; git add old.py")
    agent = begun(library)
    agent.shell("git rm -q --cached lib.py")
    agent.write(".gitignore", "lib.py\n")
    if password_by == "agent":
        agent.write("lib.py", "hunter2\n")
    else:
        user(library, "echo hunter2 > lib.py")
    agent.handoff()
    assert "lib.py" not in in_head(library) and "hunter2" not in history(library)
    assert library.read("lib.py") == "hunter2\n" and agent.stop().context == ""
    assert staged(library) == (["M", "old.py"] if user_has_staged else [])


def test_a_removal_from_git_counts_though_the_file_is_not_ignored(library):
    agent = begun(library)
    agent.shell("git rm -q --cached lib.py")
    agent.handoff("lib.py")
    assert library.sh("git status --porcelain") == "?? lib.py\n" and agent.stop().context == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", [".env", "src/client.py"])
def test_a_secret_is_left_out_and_named_by_its_line_and_never_asked_for(library, name, encoding):
    agent = begun(library)
    library.write(name, f"# Settings\r\nKEY='{KEY}'\r\n".encode(encoding))
    agent.step("Write", {"file_path": str(library.root / name), "content": ""})
    agent.write("cart.py")
    refusal = agent.stop().context
    said = agent.handoff(name, "cart.py")
    for words in (refusal, said):
        assert f"{name} is left uncommitted: it seems to hold a secret (line 2)" in words
    reply = agent.stop()
    assert "handoff cart.py --done" in refusal and last_commit(library) == {"cart.py"}
    assert reply.context == "" and name in reply.notice
    assert KEY[-20:] not in refusal + said + reply.raw


def test_a_secret_that_git_already_has_bars_no_other_change_to_its_file(library):
    library.write("old.py", f"KEY = '{KEY}'\n")
    library.commit()
    agent = begun(library)
    agent.shell("git mv old.py new.py")
    agent.write("new.py", f"import os\nKEY = '{KEY}'\nTOKEN = os.environ['TOKEN']\n")
    agent.handoff()
    assert last_commit(library) == {"old.py", "new.py"}


def test_a_secret_far_into_a_large_file_is_found(library):
    agent = begun(library)
    agent.write("dump.sql", "select 1;\n" * 300_000 + f"-- {KEY}\n")
    assert "(line 300001)" in agent.handoff(status=1) and agent.stop().context == ""


def test_a_secret_that_the_agent_commits_with_git_is_told_at_once(library):
    commit = "git add DECISIONS.md && git commit -qm notes"
    reply = begun(library).shell(f"echo '- {KEY}' >> DECISIONS.md && {commit}")
    assert "DECISIONS.md seems to hold a secret" in reply.context
    assert "before any push" in reply.notice and KEY[-20:] not in reply.raw


@pytest.mark.parametrize(
    "pull", ["git pull -q ../mate main", "git pull -q ../mate main && sh -c :"]
)
def test_a_teammates_submodule_bump_stays(library, pull):
    library.sh("git init -q ../part; git -C ../part commit -q --allow-empty -m one")
    library.sh("git submodule -q add ../part part; git commit -qm part")
    library.sh(
        "git clone -q --recursive . ../mate; cd ../mate/part; git commit -qm 2 --allow-empty"
    )
    library.sh("cd ../mate; git commit -qam bump; git config fetch.recurseSubmodules no")
    library.sh("git config fetch.recurseSubmodules no")
    agent = begun(library)
    agent.shell(pull)
    agent.write("cart.py")
    agent.handoff(".", "part")
    assert last_commit(library) == {"cart.py"} and agent.stop().context == ""


def test_a_submodule_that_the_agent_has_committed_in_is_bumped(library):
    library.sh("git init -q ../part; git -C ../part commit -q --allow-empty -m one")
    library.sh("git submodule -q add ../part part; git commit -qm part")
    agent = begun(library)
    agent.write("part/a.py")
    assert "part is left uncommitted: it is a repository" in agent.handoff("part", status=1)
    agent.shell("cd part && git add a.py && git commit -qm a")
    agent.handoff("part")
    assert last_commit(library) == {"part"}


@pytest.mark.parametrize("conflict", [False, True])
def test_the_users_draft_is_theirs_when_it_comes_out_of_a_stash(library, conflict):
    library.sh("seq 20 > lib.py; git commit -qam long; echo draft >> lib.py")
    agent = begun(library)
    agent.shell("git stash -q")
    lines = library.read("lib.py")
    agent.write("lib.py", lines + "agent\n" if conflict else "agent\n" + lines)
    agent.handoff("lib.py")
    agent.shell("git stash pop -q || true")
    agent.write("cart.py")
    assert "lib.py" in agent.handoff(".", "lib.py")
    assert last_commit(library) == {"cart.py"} and "draft" not in history(library)
    assert "draft" in library.read("lib.py") and agent.stop().context == ""


def test_the_users_draft_is_theirs_when_they_have_stashed_and_applied_it(library):
    library.sh("echo draft >> lib.py")
    agent = begun(library)
    user(library, "git stash -q; git stash apply -q")
    agent.shell("echo agent >> lib.py")
    assert "beside yours: lib.py" in agent.handoff("lib.py")


def test_conflict_markers_are_not_committed_once_they_are_staged(library):
    library.sh("git switch -qc other; echo theirs > lib.py; git commit -qam t; git switch -q main")
    agent = begun(library)
    agent.write("lib.py", "ours\n")
    agent.shell("git stash -q && git merge -q other")
    agent.shell("git stash pop -q || true")
    assert "conflict that is not resolved" in agent.handoff("lib.py", status=1)
    agent.shell("git add lib.py")
    assert "conflict markers (line 1)" in agent.handoff("lib.py", status=1)
    agent.write("lib.py", "both\n")
    agent.handoff("lib.py")
    assert last_commit(library) == {"lib.py"}


@pytest.mark.parametrize(
    "then", [None, "ls", "mkdir -p build", "git stash -q && git stash pop -q", "git mv lib.py l.py"]
)
def test_a_line_that_the_user_adds_to_the_agents_file_is_not_committed(library, then):
    agent = begun(library)
    agent.write("lib.py")
    agent.write("cart.py")
    user(library, "echo mine >> lib.py")
    if then and "git mv" in then:
        agent.read()
    if then:
        agent.shell(then)
    assert "someone else's" in agent.handoff(".", "lib.py")
    assert last_commit(library) == {"cart.py"} and agent.stop().context == ""


def test_a_line_that_the_user_adds_stays_theirs_after_a_later_formatter(library):
    agent = begun(library)
    agent.write("lib.py")
    user(library, "echo mine >> lib.py")
    agent.read()
    agent.shell("for f in *.py; do sed -i 's/$/ /' $f; done")
    agent.handoff("lib.py", "old.py")
    assert last_commit(library) == {"old.py"}


def test_a_save_that_the_agent_has_read_is_the_users_when_a_command_writes_the_file(library):
    agent = begun(library)
    user(library, "echo mine >> app.py")
    agent.read()
    agent.shell("echo agent >> app.py")
    assert "beside yours: app.py" in agent.handoff("app.py")


@pytest.mark.parametrize(("command", "doubtful"), [("mkdir -p build", False), ("sh -c env", True)])
def test_a_file_that_the_user_saves_during_a_step_is_not_taken(library, command, doubtful):
    agent = begun(library)
    agent.write("cart.py")
    user(library, "echo mine > notes.txt")
    agent.shell(command)
    refusal = agent.stop().context
    assert ("commands ran: notes.txt" in refusal) == doubtful and "handoff cart.py --" in refusal
    assert "notes.txt" in agent.handoff(".")
    assert last_commit(library) == {"cart.py"} and agent.stop().context == ""


def test_a_doubtful_file_is_asked_about_once(library):
    agent = begun(library)
    agent.shell("touch $(echo uv).lock")
    agent.run("checkpoint", "--done", "Locked")
    assert "handoff uv.lock -m MESSAGE" in agent.stop().context
    reply = agent.stop()
    assert reply.context == "" and "uv.lock" in reply.notice


def test_a_formatter_leaves_the_agents_files_and_the_notes_the_agents(library):
    agent = begun(library)
    agent.write("cart.py")
    agent.shell("for f in car*.py PROG*; do sed -i 1G $f; done")
    assert "Not committed" not in agent.handoff()
    assert library.sh("git status --porcelain") == ""


@pytest.mark.parametrize("move", ["mv", "git mv"])
def test_a_move_out_of_a_subproject_is_not_committed_as_a_deletion(bare, move):
    bare.sh("mkdir shop lib; echo x > shop/x.py; touch lib/a.py")
    bare.root /= "shop"
    bare.sh("mkdir .agent-memory")
    agent = begun(bare.installed())
    agent.shell(f"{move} x.py ../lib/")
    agent.write("cart.py")
    assert "x.py is left uncommitted: it is half of a move" in agent.handoff(".")
    assert committed(bare) == ["shop/PROGRESS.md", "shop/cart.py"] and agent.stop().context == ""


def test_naming_one_half_of_a_move_commits_both(library):
    agent = begun(library)
    agent.shell("cd docs && mv a.md ../a.md")
    agent.handoff("a.md")
    assert last_commit(library) == {"a.md", "docs/a.md"}


def test_what_is_held_stays_out_of_a_later_commit_of_other_work(library):
    agent = begun(library)
    agent.write("a.py")
    agent.run("checkpoint", "--done", "A", "--no-commit", "Experiment")
    agent.stop()
    agent.prompt("Leave that; write the docs and commit those.")
    agent.write("docs/a.md")
    assert "an earlier session left it: a.py" in agent.handoff()
    assert last_commit(library) == {"docs/a.md"} and agent.stop().context == ""


@pytest.mark.parametrize("ending", ["do not commit", "crash"])
def test_notes_wait_for_the_work_that_an_earlier_session_left(library, ending):
    before = commits(library)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as client:
        first = begun(library, pid=client.pid)
        first.write("docs/a.md")
        if ending == "do not commit":
            first.run("checkpoint", "--done", "FAQ", "--no-commit", "review")
            first.stop()
    agent = begun(library)
    said = agent.handoff(status=1)
    assert "Nothing was committed" in said and "handoff docs/a.md -m MESSAGE" in said
    assert commits(library) == before and agent.stop().context == ""
    agent.handoff("docs")
    assert committed(library) == ["PROGRESS.md", "docs/a.md"]


def test_what_was_doubtful_for_an_earlier_session_is_not_a_later_ones_to_name(library):
    first = begun(library)
    user(library, "echo mine >> lib.py")
    first.step("Bash", {"command": "make"})
    first.end()
    assert "not yours: lib.py" in begun(library).handoff("lib.py", status=1)


def test_a_file_that_an_earlier_session_knew_as_ignored_is_not_left_to_a_later_one(library):
    library.sh("git branch old; echo local.env > .gitignore; echo private > local.env")
    library.commit()
    first = begun(library)
    first.write("local.env", "private\nagent\n")
    first.shell("git switch -q old")
    first.end()
    assert "not yours: local.env" in begun(library).handoff("local.env", status=1)


def test_a_version_that_the_user_staged_is_not_wiped_out_by_naming_a_doubtful_file(library):
    agent = begun(library)
    user(library, "echo mine >> lib.py; git add lib.py; echo made > lib.py")
    agent.step("Bash", {"command": "make"})
    assert "another version of it is staged" in agent.handoff("lib.py", status=1)
    assert "mine" in library.sh("git diff --cached")


def test_notes_alone_do_not_go_out_under_a_message_for_the_users_file(library):
    library.write("lib.py", "mine\n")
    assert "someone else's changes: lib.py" in begun(library).handoff()
    assert library.sh("git log -1 --format=%s") == "Update the progress notes\n"


def test_a_file_that_two_sessions_have_written_is_neithers_to_commit(library):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as client:
        one, other = begun(library), begun(library, pid=client.pid)
        time.sleep(0.05)
        other.shell("echo other >> lib.py; echo other > theirs.py")
        one.shell("echo one >> lib.py; touch $(echo cart).py")
        one.handoff(".", "lib.py", "theirs.py", "cart.py")
        assert last_commit(library) == {"cart.py"}
        other.handoff(".")
        assert committed(library) == ["PROGRESS.md", "theirs.py"]


def test_outside_a_session_the_memorys_changes_go_with_the_named_path(library):
    library.cli("decide", "SQLite", "--why", "w", "--rejected", "r")
    library.sh("echo x | tee -a lib.py old.py")
    assert "old.py" in library.cli("handoff", "lib.py", "--done", "A")
    assert committed(library) == ["DECISIONS.md", "PROGRESS.md", "lib.py"]


@pytest.mark.parametrize("line", ["echo x >& made.txt", "sed -n 'w made.txt' app.py"])
def test_a_reader_that_writes_after_all_has_done_work(library, line):
    agent = begun(library)
    library.sh('bash -c "$LINE"', LINE=line)
    agent.step("Bash", {"command": line})
    assert "does not cover made.txt" in agent.stop().context


def test_a_command_after_the_tests_is_no_change_of_the_code(library):
    begun(library).step("Bash", {"command": "pytest -q && python -c 'print(1)'"}, "3 passed in 1s")
    shown = library.cli("status") + library.cli("boot")
    assert "`pytest -q` passed" in shown and "code has changed" not in shown


@pytest.mark.parametrize("when", ["before", "in mid-turn"])
def test_a_step_that_the_user_wrote_is_quoted_when_it_is_replaced(library, when):
    typed = progress("Write the cart.\nAsk Finance about VAT.")
    if when == "before":
        library.write("PROGRESS.md", typed)
    agent = begun(library)
    agent.write("cart.py")
    library.write("PROGRESS.md", typed + "\n## Notes\nMine.\n")
    said = agent.handoff("cart.py")
    assert (
        'in PROGRESS.md: "Ask Finance about VAT."' in said and "beside yours: PROGRESS.md" in said
    )
    assert committed(library) == ["cart.py"] and agent.stop().context == ""
    agent.write("cart.py")
    assert "had typed" not in agent.handoff("cart.py")


@pytest.mark.parametrize("place", ["../tree", ".claude/worktrees/tree"])
def test_an_edit_in_another_worktree_is_named_at_the_stop_and_the_next_start(library, place):
    agent = begun(library)
    agent.shell(f"git worktree add -q {place}")
    agent.write(f"{place}/cart.py")
    assert "/tree/cart.py" in agent.stop().notice
    agent.end()
    assert "/tree/cart.py" in QuickAgent(library).start().context
    library.sh(f"cd {place}; git add cart.py; git commit -qm cart")
    assert "cart.py" not in QuickAgent(library).start().context


def test_a_question_while_the_memory_is_set_up_is_not_refused(tmp_path):
    box = Sandbox(tmp_path)
    box.cli("install")
    box.commit()
    agent = begun(box)
    agent.write(".agent-memory/boot/30-how.md", "Run `make test`.\n")
    assert agent.stop("What is the goal?").context == ""


@pytest.mark.slow
def test_a_refusals_command_works_for_hundreds_of_generated_files(library):
    agent = begun(library)
    agent.shell("mkdir -p gen/a gen/b; touch $(seq -f gen/a/%g 150) $(seq -f gen/b/%g 150)")
    command = next(part for part in agent.stop().context.split("`") if " handoff " in part)
    library.sh(command, CLAUDE_CODE_SESSION_ID=agent.id)
    assert len(last_commit(library)) == 300


def test_naming_the_users_file_points_to_git_and_costs_no_refusal(library):
    library.write("lib.py", "mine\n")
    agent = begun(library)
    assert "use git" in agent.handoff("lib.py", status=1) and agent.stop().context == ""


def test_once_the_line_that_the_user_typed_is_replaced_the_notes_are_committed(library):
    agent = begun(library)
    agent.write("cart.py")
    library.write("PROGRESS.md", progress("Write the cart.\nAsk Finance about VAT."))
    assert "Ask Finance" in agent.handoff("cart.py")
    assert committed(library) == ["PROGRESS.md", "cart.py"]


def test_a_branchs_first_handoff_replaces_nothing_that_was_typed(library):
    library.cli("checkpoint", "--next", "An older step")
    library.write("PROGRESS.md", progress())
    library.configure("memory.per_branch = true")
    agent = begun(library)
    agent.shell("git switch -qc tax")
    agent.write("cart.py")
    assert "had typed" not in agent.handoff() and library.sh("git status --porcelain") == ""


def test_a_refusals_command_works_from_the_agents_folder(library):
    agent = begun(library)
    agent.write("-a b's.py")
    agent.write("docs/c.md")
    agent.cwd = library.root / "docs"
    command = agent.stop().context.split("`")[1]
    library.sh(command, cwd=agent.cwd, CLAUDE_CODE_SESSION_ID=agent.id)
    assert last_commit(library) == {"-a b's.py", "docs/c.md"}
