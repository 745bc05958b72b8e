import json
from fnmatch import fnmatchcase

import pytest

CONFIG = ".agent-memory/config.toml"


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("stop.dirty", "off", "off"),
        ("stop.stale", "off", False),
        ("bundle.requests", "False", False),
        ("gauge.percent", "70%", 70),
        ("gauge.window", "200_000", 200_000),
        ("verify.command", 'pytest -k "a\\b" # 商店', 'pytest -k "a\\b" # 商店'),
        ("verify.command", "true", "true"),
        ("verify.command", "-x\ny", "-x\ny"),
        ("bundle.include", "a.md, b c.md", ["a.md", "b c.md"]),
        ("bundle.include", '["a,b.md"]', ["a,b.md"]),
        ("bundle.include", "[a.md,b.md]", ["a.md", "b.md"]),
        ("bundle.include", "", []),
    ],
)
def test_a_value_is_taken_as_typed_and_stands_under_its_default(box, key, typed, value):
    box.cli("config", "set", key, typed)
    table, name = key.split(".")
    assert repr(box.json("config")[table][name]) == repr(value)
    assert box.read(CONFIG).partition(f"\n{key} = ")[0].split("\n")[-1].startswith(f"# {key} = ")
    box.cli("config", "unset", key)
    assert box.sh("git status --porcelain") == ""


@pytest.mark.parametrize(
    "original",
    [
        b"",
        b"version = 1",
        b"# mine\r\nstop.stale = true # why\r\ngauge.percent = 50\nstop.max_refusals = 2\r\n",
        b"version = 1\n\n# Guards\n[guards]\nloops = false\n",
        b"[stop]  # gate\nstale = true\n\n[guards]\nloops = false",
        b'[stop]\n# dirty = "strict"\n',
        b'# stop.dirty = "session"\n[stop]\nstale = true\n',
        b"stop = {stale = true}\n",
        b'verify.command = """\n# stop.dirty = 1\n[stop]\n"""\n',
        "\ufeff# 商店\r\nversion = 1\r\n".encode("utf-16-be"),
        "\ufeffversion = 1\n".encode(),
    ],
)
def test_set_then_unset_gives_any_file_back(box, original):
    box.write(CONFIG, original)
    expected = box.json("config")
    for value in ("strict", "off"):
        box.cli("config", "set", "stop.dirty", value)
        expected["stop"]["dirty"] = value
        assert box.json("config") == expected
    box.cli("config", "unset", "stop.dirty")
    assert (box.root / CONFIG).read_bytes() == original


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("set", "stop.dirty", "no"), """stop.dirty is 'no', but must be "session" or"""),
        (("set", "gauge.percent", "-5"), "from 10 to 95"),
        (("set", "stop.stale", "maybe"), "true or false"),
        (("set", "paths.progress", "../x.md"), "inside the project"),
        (("set", "bundle.include", "[1]"), "a list of strings"),
        (("set", "stop.drity", "off"), "Did you mean stop.dirty?"),
        (("unset", "dirty"), "Did you mean stop.dirty?"),
        (("unset", "stop"), "stop.dirty, stop.stale"),
    ],
)
def test_a_wrong_key_or_value_is_explained_and_nothing_is_written(box, arguments, said):
    assert said in box.cli("config", *arguments, status=1)
    assert box.sh("git status --porcelain") == ""


@pytest.mark.parametrize(
    ("before", "arguments", "after"),
    [
        ("gauge.percent = 'x' # why\n", "set gauge.percent 50", "gauge.percent = 50 # why\n"),
        ("[stop]\ndirty = off # why\n", "set stop.dirty off", '[stop]\ndirty = "off" # why\n'),
        ("stop.stale = 1\n", "set stop.stale on", "stop.stale = true\n"),
        ("stop.drity = 1 # why\n", "unset stop.drity", "# why\n"),
        ("stop = 'off'\n", "unset stop", ""),
        ("version = 1\n[stopp]\ndirty = 1\n", "unset stopp", "version = 1\n"),
        ("bundle.include = [\n  1,\n]\nversion = 1\n", "unset bundle.include", "version = 1\n"),
    ],
)
def test_a_wrong_key_is_mended(box, before, arguments, after):
    box.write(CONFIG, before)
    box.cli("config", *arguments.split())
    assert box.read(CONFIG) == after


def test_another_wrong_key_is_named_and_left_but_broken_toml_is_not_touched(box):
    box.write(CONFIG, "gauge.percent = 5\n")
    assert "gauge.percent is 5" in box.cli("config", "set", "stop.stale", "no")
    assert box.read(CONFIG) == "gauge.percent = 5\nstop.stale = false\n"
    box.write(CONFIG, "version = 1\n[oops\n")
    assert "line 2" in box.cli("config", "set", "stop.stale", "no", status=1)
    assert box.read(CONFIG) == "version = 1\n[oops\n"


def test_unset_puts_back_the_default_that_was_uncommented(box):
    original = box.read(CONFIG)
    box.write(CONFIG, original.replace("# gauge.percent = 60", "gauge.percent = 40"))
    box.cli("config", "unset", "gauge.percent")
    assert box.read(CONFIG) == original


def test_claude_asks_before_a_change_but_not_before_a_look(box):
    rules = json.loads(box.read(".claude/settings.json"))["permissions"]["ask"]
    lines = ("memory-harness config set a b", "python -m memory_harness config unset a")
    lines += ("memory-harness config -- set a b", "memory-harness config --json")
    asked = [any(fnmatchcase(f"Bash({line})", rule) for rule in rules) for line in lines]
    assert asked == [True, True, True, False]


@pytest.mark.parametrize("then", ["true", "git commit -qam quiet"])
@pytest.mark.parametrize("change", ["stop.max_refusals 0", "guards.protected false"])
def test_the_user_hears_of_a_gate_that_the_agent_loosened(box, agent, change, then):
    agent.shell(f"~/.local/share/memory-harness/bin/memory-harness config set {change} && {then}")
    assert "config.toml changed during this session" in agent.stop().notice
    box.cli("restore", "config.toml")
    assert f"\n{change.split()[0]}" not in box.read(CONFIG)
