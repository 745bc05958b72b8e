import pytest

from tests.support.sandbox import progress


def test_checkpoint_fills_the_template_and_seals_it(bare):
    bare.cli("init")
    assert "says nothing yet" in bare.cli("checkpoint", status=1)
    bare.cli(
        "checkpoint", "--goal", "G", "--done", "a", "--done", "b", "--blocker", "B", "--next", "N"
    )
    status = bare.json("status")
    assert (status["goal"], status["blockers"], status["next"]) == ("G", "- B", "N")
    assert "- a\n- b\n" in bare.stored("checkpoint")[0]["progress"]


def test_checkpoint_keeps_the_files_encoding_and_line_endings(box):
    box.write("PROGRESS.md", progress().replace("\n", "\r\n").encode("utf-16"))
    box.cli("checkpoint", "--next", "下一个")
    assert (box.root / "PROGRESS.md").read_bytes().decode("utf-16").endswith("\r\n下一个\r\n")


@pytest.mark.parametrize("by_agent", [False, True])
def test_only_a_changed_file_settles_the_session(box, agent, by_agent):
    env = {"CLAUDE_CODE_SESSION_ID": agent.id} if by_agent else {}
    agent.write("cart.py")
    assert ("nothing new" in box.cli("checkpoint", **env)) == by_agent
    assert box.json("status")["stale"] == ["cart.py"]
    box.cli("checkpoint", "--done", "The cart.", **env)
    agent.shell("true memory-harness checkpoint")
    assert agent.compact("manual").decision == "" and len(box.stored("checkpoint")) == 2 - by_agent


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('stop.dirty = "x"', 'stop.dirty is \'x\', but must be "session" or "strict" or "off"'),
        ("gauge.percent = 0.6", "gauge.percent is 0.6, but must be a whole number from 10 to 95"),
        ('stop.stale = "no"', "must be true or false"),
        ("stop.drity = 1", "Did you mean stop.dirty?"),
        ('dirty = "off"', "Did you mean stop.dirty?"),
        ("stop = 3", "must be a table"),
        ('paths.progress = "../x.md"', "a relative path inside the project"),
        ("\n[stop", "line 2"),
    ],
)
def test_a_wrong_setting_names_file_key_and_allowed_values(box, line, complaint):
    box.configure(line)
    said = box.cli("config", status=1)
    assert ".agent-memory/config.toml" in said and complaint in said


def test_config_shows_the_settings_in_force(box):
    box.configure("[gauge]", "percent = 50")
    assert box.json("config")["gauge"] == {"window": 0, "percent": 50}
    assert 'dirty = "session"' in box.cli("config")


def test_outside_a_project_the_error_names_the_fix(bare):
    assert "memory-harness init" in bare.cli("status", status=1)
