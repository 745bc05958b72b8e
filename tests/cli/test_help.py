"""The list of commands, in `--help` and in the reference."""

import re
import sys
from pathlib import Path

import pytest

from memory_harness import cli
from memory_harness.cli import contents

PLUMBING = ["mcp", "statusline", "merge-driver"]
REFERENCE = Path(__file__).parents[2] / "docs/commands.md"


def test_help_lists_the_commands_in_groups_with_the_daily_ones_first(bare):
    listing = bare.cli("--help").partition("Show this message and exit.")[2]
    groups = {
        heading: [line.split()[0] for line in lines.splitlines()]
        for heading, lines in re.findall(r"(?m)^(\S.*):\n((?:  .*\n)+)", listing)
    }
    assert groups == {heading: list(group) for heading, group in contents.LISTED.items()}
    heading, daily = next(iter(groups.items()))
    assert heading == "Every day" and {"status", "checkpoint", "handoff"} <= set(daily)
    assert max(map(len, groups.values())) <= 7


@pytest.mark.parametrize("name", PLUMBING)
def test_plumbing_is_not_listed_or_completed_but_is_still_there(box, name):
    assert name not in box.cli("--help")
    asking = f"_MEMORY_HARNESS_COMPLETE=bash_complete COMP_WORDS='x {name[:-1]}' COMP_CWORD=1"
    assert not box.sh(f"{asking} ~/.local/share/memory-harness/bin/memory-harness").strip()
    assert f"memory-harness {name}" in box.cli(name, "--help")


def test_each_commands_module_is_in_exactly_one_group():
    modules = {path.stem.replace("_", "-") for path in Path(cli.__file__).parent.glob("[a-z]*.py")}
    grouped = [name for group in contents.GROUPS.values() for name in group]
    assert sorted(grouped) == sorted(modules - {"main", "contents", "console", "layout"})


def test_the_reference_has_every_command_in_the_same_groups():
    expected = []
    for heading, group in contents.GROUPS.items():
        expected += [heading, *group]
    headings = re.findall(r"(?m)^## (.*)$|^### memory-harness (\S+)$", REFERENCE.read_text())
    assert [group or command for group, command in headings] == expected


def test_help_imports_no_command_and_no_large_library(bare):
    imported = bare.sh(f"'{sys.executable}' -I -v -m memory_harness --help 2>&1")
    names = set(re.findall(r"(?m)^import '([\w.]+)'", imported))
    commands = {f"memory_harness.cli.{name}" for name in contents.SUMMARIES}
    assert "click" in names and not names & {*commands, "pydantic", "rich", "jinja2", "watchdog"}
