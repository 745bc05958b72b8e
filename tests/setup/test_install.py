import json
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_harness.hosts import installer
from memory_harness.text.jsonedit import Document

SETTINGS = ".claude/settings.json"
FOREIGN = {"type": "command", "command": "echo 你好 \\u00e9"}
RICH = {"z": "é", "hooks": {"Stop": [{"hooks": [FOREIGN]}]}, "permissions": {"allow": ["Read"]}}


@pytest.mark.parametrize(
    "original",
    [
        json.dumps(RICH),
        json.dumps(RICH, separators=(",", ":"), ensure_ascii=False),
        json.dumps(RICH, indent="\t", ensure_ascii=False) + "\n",
        "\ufeff" + json.dumps(RICH, indent=4).replace("\n", "\r\n"),
        '{\n  "permissions": {"allow": [], "ask": ["a"]},\n  "hooks": {},\n  "n": 1.50\n}\n',
        '{"permissions": {"allow": ["Bash(memory-harness status:*)"]}}',
        "{}",
        "",
    ],
)
def test_install_repeats_and_uninstalls_byte_for_byte(bare, original):
    bare.write(SETTINGS, original)
    path = bare.root / SETTINGS
    bare.cli("install")
    once = path.read_bytes()
    assert len(json.loads(once)["hooks"]) == 10
    assert (b"\r\n" in once) == ("\r\n" in original)
    bare.cli("install")
    assert path.read_bytes() == once
    bare.cli("checkpoint", "--next", "Write the cart.")
    bare.cli("uninstall")
    assert path.read_bytes() == original.encode()
    assert (bare.root / "PROGRESS.md").exists()


def test_an_empty_list_stays_though_without_its_white_space(bare):
    bare.write(SETTINGS, '{"permissions": {"allow": [ ]}}')
    bare.cli("install")
    bare.cli("uninstall")
    assert bare.read(SETTINGS) == '{"permissions": {"allow": []}}'


def test_a_settings_file_that_install_made_goes_again(bare):
    bare.cli("install")
    bare.cli("uninstall")
    assert not (bare.root / ".claude").exists()


def test_a_foreign_hook_in_our_group_and_a_tuned_timeout_are_kept(box):
    values = json.loads(box.read(SETTINGS))
    values["hooks"]["Stop"][0]["hooks"].append(FOREIGN)
    values["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 99
    box.write(SETTINGS, json.dumps(values))
    box.cli("install")
    assert json.loads(box.read(SETTINGS)) == values
    box.cli("uninstall")
    assert json.loads(box.read(SETTINGS)) == {"hooks": {"Stop": [{"hooks": [FOREIGN]}]}}


def test_a_symlink_and_its_targets_mode_are_kept(bare):
    bare.sh("mkdir .claude && echo {} > real.json && chmod 600 real.json")
    (bare.root / SETTINGS).symlink_to("../real.json")
    assert "real.json" in bare.cli("install").partition("git add")[2]
    assert (bare.root / SETTINGS).is_symlink() and "SessionStart" in bare.read("real.json")
    assert stat.S_IMODE((bare.root / "real.json").stat().st_mode) == 0o600


@pytest.mark.parametrize("broken", ['{\n"a": 1\n"b": 2}', '{\n\n"hooks": []}', "{\n\n// no\n}"])
def test_a_file_that_cannot_be_used_is_untouched_and_its_line_named(bare, broken):
    bare.write(SETTINGS, broken)
    assert "line 3" in bare.cli("install", status=1)
    assert bare.read(SETTINGS) == broken


def test_a_dry_run_writes_nothing(bare):
    assert "Would add" in bare.cli("install", "--dry-run")
    assert bare.sh("git status --porcelain --ignored; ls -A ~") == ".gitconfig\n"


def test_install_says_what_to_commit_what_it_allowed_and_where_else_it_is(bare):
    said = bare.cli("install")
    assert "git add .agent-memory AGENTS.md" in said
    assert "subfolder" in said and "without a prompt: memory-harness boot" in said
    assert "also" not in said and "in project scope" in bare.cli("install", "--scope", "user")


def test_the_installed_command_never_changes():
    assert installer.command("stop", "claude") == (
        'h="$HOME/.local/share/memory-harness/hooks/stop"; '
        """eval '[ -x "$h" ] && exec "$h" claude'; exit 0; trap {exit}"""
    )


def test_nothing_that_runs_a_command_or_loosens_a_gate_is_allowed(box):
    allowed = " ".join(json.loads(box.read(SETTINGS))["permissions"]["allow"])
    risky = ("verify", "trust", "install", "init", "doctor", "restore", "gc", "report", "watch")
    assert "checkpoint" in allowed and not any(word in allowed for word in risky)


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.dictionaries(st.text(max_size=3), JSON, min_size=1, max_size=3),
    st.sampled_from([None, 2, "\t"]),
)
def test_adding_then_removing_gives_any_document_back(value, indent):
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    document = Document(text, "settings", comments=True)
    document.add(("hooks", "Stop"), {"a": ["/* b"]})
    assert document.value == value | {"hooks": {"Stop": [{"a": ["/* b"]}]}}
    document.remove(("hooks",))
    assert document.text == text
