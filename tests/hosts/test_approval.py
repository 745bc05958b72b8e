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
