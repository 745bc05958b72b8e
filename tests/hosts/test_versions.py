"""`install` and `doctor` with old and odd programs on PATH."""

import re

import pytest

from memory_harness.system import versions
from tests.support.programs import put_on_path

SETTINGS = ".claude/settings.json"
DENY = '{"permissions": {"deny": ["Bash(touch:*)"]}}'


def finding(box, words, status):
    (found,) = [f for f in box.json("doctor", status=status)["findings"] if words in f["detail"]]
    return found


@pytest.mark.parametrize("version", ["2.0.77", "2.1.50", "2.1.100"])
@pytest.mark.parametrize("flags", [(), ("--dry-run",), ("--scope", "user"), ("--private",)])
def test_install_writes_nothing_for_a_client_that_would_discard_the_file(bare, version, flags):
    put_on_path(bare, "claude", f"echo '{version} (Claude Code)'")
    said = bare.cli("install", *flags, status=1)
    assert f"Claude Code {version}" in said and "deny rules" in said and "2.1.163" in said
    assert bare.sh("git status --porcelain --ignored; ls -A ~") == ".gitconfig\n"


def test_with_such_a_client_doctor_adds_nothing_and_uninstall_mends_the_file(bare):
    bare.write(SETTINGS, DENY)
    bare.cli("install")
    bare.sh(f"sed -i 's/PreCompact/Notification/' {SETTINGS}")
    before = bare.read(SETTINGS)
    put_on_path(bare, "claude", "echo '2.1.50 (Claude Code)'")
    assert "uninstall" in finding(bare, "deny rules", status=1)["fix"]
    bare.cli("doctor", "--fix", status=1)
    assert bare.read(SETTINGS) == before
    bare.cli("uninstall")
    assert bare.read(SETTINGS) == DENY


@pytest.mark.parametrize(
    ("host", "answer", "level", "lost"),
    [
        ("claude", "2.1.101 (Claude Code)", "fault", "the bundle only"),
        ("claude", "2.1.162 (Claude Code)", "fault", "drops a refusal"),
        ("claude", "2.1.163 (Claude Code)", "ok", ""),
        ("claude", "2.99.0 (Claude Code)", "ok", ""),
        ("claude", "10.0.0-beta.1 (Claude Code)", "warning", "untested"),
        ("opencode", "opencode v2.2.5", "ok", ""),
        ("opencode", "opencode v3.0.0", "warning", "untested"),
        ("qwen", "v1.0.0", "warning", "untested"),
        ("codex", "codex-cli 0.99.0", "warning", "older than any tested"),
        ("codex", "codex-cli 0.177.3", "ok", ""),
        ("gemini", "0.40.1", "warning", "older than any tested"),
    ],
)
def test_install_and_doctor_name_the_version_and_what_is_lost(bare, host, answer, level, lost):
    put_on_path(bare, host, f"echo 'node v1.2.3 is old'; echo '{answer}'")
    said = bare.cli("install", "--host", host)
    assert lost in said and ("Warning" in said) == bool(lost)
    found = finding(bare, f"programs/{host}", status=int(level == "fault" or host == "codex"))
    number = re.search(r"\d[\d.]+", answer)[0]
    assert found["level"] == level and lost in found["detail"] and number in found["detail"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [("exit 3", "status 3"), ("echo hello", "no version"), ("sleep 600", "no answer")],
)
def test_a_client_that_does_not_tell_its_version_gets_a_warning(bare, monkeypatch, script, cause):
    if cause == "no answer":
        monkeypatch.setattr(versions, "SECONDS", 0.2)
    put_on_path(bare, "claude", script)
    assert cause in bare.cli("install")
    assert "2.1.163" in finding(bare, cause, status=0)["fix"]


@pytest.mark.parametrize(("version", "old"), [("2.25.1", True), ("2.26.0", False)])
def test_doctor_warns_of_a_git_below_the_minimum(box, version, old):
    script = f'[ "$1" = --version ] && exec echo git version {version}; exec /usr/bin/git "$@"'
    put_on_path(box, "git", script)
    assert (f"git {version} is older" in box.cli("doctor")) == old
