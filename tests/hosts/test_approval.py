import sys
from pathlib import Path

import pytest

from memory_harness.hosts.claude.approval import decision


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("status --json", "allow"),
        ("""decide "Don't trust it" --why 'costs $5 && more' --rejected "A: 慢" """, "allow"),
        ("checkpoint --done 'one\ntwo' --next=x", "allow"),
        ("checkpoint \\\n  --done x \\\n  --next y", "allow"),
        ("skill list", "allow"),
        ("config", "allow"),
        ("rule add 'Never drop a table' --command drop --local", "allow"),
        ("rule list --json", "allow"),
        ("rule drop R-3f2a9c", "ask"),
        ("rule -- drop R-3f2a9c", "ask"),
        ("rule add x --replaces R-3f2a9c", "ask"),
        ("rule add --replaces=R-3f2a9c x", "ask"),
        ("rule add x --us'e'r", "ask"),
        ("status; python -m memory_harness rule drop R-3f2a9c", "ask"),
        ("history", "allow"),
        ("history --since 7d --words", "allow"),
        ("history --no-hosts --words --from 2026-03-01T14:30:00Z+12", "allow"),
        ("history --hosts", ""),
        ("history --words --ho''sts --json", ""),
        ('history --since 7d "--hosts"', ""),
        ("history --words \\\n--hosts", ""),
        ("history --ho\\\nsts", ""),
        ("history --ho\\sts", ""),
        ("history --host{s,s}", ""),
        ("history $FLAG", ""),
        ("skill new x", ""),
        ("statusline", ""),
        ("handoff -m x", ""),
        ("verify -- make", ""),
        ("forget --all --yes", ""),
        ("status && git tag x", ""),
        ("status; id", ""),
        ("status\nid", ""),
        ("status | sh", ""),
        ("status &", ""),
        ("status > app.py", ""),
        ("recall - < .env", ""),
        ('recall "$(id)"', ""),
        ("recall `id`", ""),
        ('remember lesson "$TOKEN"', ""),
        ("remember preference x --use{r,r}", ""),
        ("config s?t a b", ""),
        ("recall 'open", ""),
        ("trust", "ask"),
        ("config 'se't stop.dirty off", "ask"),
        ("config --json unset stop.dirty", "ask"),
        ("remember preference x --user", "ask"),
        ("remember preference x \\\n--user", "ask"),
        ("status && ./bin/memory-harness trust", "ask"),
    ],
)
def test_what_the_plugin_approves(line, expected):
    assert decision(f"memory-harness {line}") == expected


@pytest.mark.parametrize("before", ["PATH=. ", "./", "x", "sudo "])
def test_nothing_may_stand_before_the_name(before):
    assert decision(f"{before}memory-harness status") == ""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("grep memory-harness trust", ""),
        ("grep -rn memory-harness trust docs | head", ""),
        ("git grep memory_harness config set", ""),
        ("ls | xargs grep memory-harness trust", ""),
        ("sudo rg memory-harness rule drop", ""),
        ("echo memory-harness trust", ""),
        ("echo memory-harness trust | sh", "ask"),
        ("grep x y && memory-harness trust", "ask"),
        ('grep "$(memory-harness trust)" y', "ask"),
        ("find . -exec memory-harness trust \\;", "ask"),
        ("fd -x memory-harness trust", "ask"),
        ("git submodule foreach memory-harness trust", "ask"),
        ("./grep memory-harness trust", "ask"),
        ("git bisect run memory-harness trust", "ask"),
        ("sh -c 'memory-harness trust'", "ask"),
        ("eval 'memory-harness trust'", "ask"),
        ("X=1 timeout 5 uv run memory-harness trust", "ask"),
        ("python3.12 -I -m memory_harness trust", "ask"),
        ("taskset 1 memory-harness trust", "ask"),
        ("sudo --unknown value memory-harness trust", "ask"),
        ("docker exec web sh -c 'memory-harness trust'", "ask"),
    ],
)
def test_it_asks_only_where_our_command_may_run(line, expected):
    assert decision(line) == expected


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("~/.local/share/memory-harness/bin/memory-harness", "allow"),
        ("$HOME/.local/share/memory-harness/bin/memory-harness", "allow"),
        ('"$HOME/.local/share/memory-harness/bin/memory-harness"', "allow"),
        ("/home/ada/.local/share/memory-harness/bin/memory-harness", "allow"),
        ('"/my plugins/plugin/bin/memory-harness"', "allow"),
        ("/my plugins/plugin/bin/memory-harness", ""),
        ("'~/.local/share/memory-harness/bin/memory-harness'", ""),
        ("~/.local/bin/memory-harness", ""),
        (f"{Path(sys.executable).parent}/memory-harness", ""),  # An agent may edit a venv.
        ("\N{NO-BREAK SPACE}/home/ada/.local/share/memory-harness/bin/memory-harness", ""),
        ("\r~/.local/share/memory-harness/bin/memory-harness", ""),
        ("/tmp/.local/share/memory-harness/bin/memory-harness", ""),
    ],
)
def test_only_our_own_full_paths_count_as_the_name(program, expected, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", "/my plugins")
    assert decision(f"{program} status") == expected
    assert decision(f"{program} status; id") == ""
    assert decision(f"{program} trust") == "ask"
