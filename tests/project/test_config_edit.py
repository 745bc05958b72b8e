import pytest

from memory_harness.project import config_edit

NEW = 'dirty = "off"\n'


@pytest.mark.parametrize(
    ("before", "added", "after"),
    [
        ("", f"stop.{NEW}", ""),
        ('# stop.dirty = "session"\n', f"stop.{NEW}", "\nversion = 1\n"),
        ("version = 1\n", f"stop.{NEW}", "\n# About the guards\n[guards]\nloops = false\n"),
        ("[stop] # gate\n", NEW, "stale = true\n"),
        ('[stop]\nstale = true\n# dirty = "strict"\n', NEW, "\n[guards]\n"),
        ("stop.stale = true\ngauge.percent = 50\n", f"stop.{NEW}", ""),
        ("", f"stop.{NEW}", '[verify]\n# stop.dirty = "session"\n'),
        ('verify.command = """\n# stop.dirty = 1\n"""\n', f"stop.{NEW}", ""),
    ],
)
def test_a_new_key_stands_where_a_person_would_put_it(before, added, after):
    changed = config_edit.with_value(before + after, "stop.dirty", "off")
    assert changed == before + added + after
    assert config_edit.without(changed, "stop.dirty") == before + after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[stop]\ndirty = "off"  # why\nstale = true\n', "[stop]\n# why\nstale = true\n"),
        ('"stop" . "dirty" = "off" # why\n', "# why\n"),
        ('stop = {dirty = "off",stale = true} # why\n', "stop = {stale = true} # why\n"),
        ('stop.stale = true\nstop.dirty = "off"', "stop.stale = true"),
    ],
)
def test_only_the_key_is_removed(before, after):
    assert config_edit.without(before, "stop.dirty") == after
