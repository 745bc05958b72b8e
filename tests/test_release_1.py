"""What release 1 left on users' machines, and what it made public, against the present code.

fixtures/release-1 is a record of that release. It is never regenerated.
"""

import json
import math
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from memory_harness import __version__
from memory_harness.cli.main import main
from memory_harness.hosts import installer
from tests.support.releases import place_executables
from tests.support.sandbox import Reply, progress

RELEASE = Path(__file__).parent / "fixtures/release-1"
DATA = ".local/share/memory-harness"
SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
EVENTS = {
    "claude": ("UserPromptSubmit", "PreToolUse", "PostToolBatch", "PreCompact", "Stop"),
    "codex": ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop"),
    "gemini": ("BeforeAgent", "BeforeTool", "AfterTool", "PreCompress", "AfterAgent"),
}
JSON_TYPES = {
    **{dict: "object", list: "array", str: "string", bool: "boolean"},
    **{int: "integer", float: "number", type(None): "null"},
}


def released(name):
    return json.loads((RELEASE / f"{name}.json").read_text())


@pytest.fixture
def upgraded(bare):
    """A project whose executables are those of release 1, pointed at the present package."""
    bare.cli("init")
    place_executables(bare, RELEASE)
    bare.write("PROGRESS.md", progress())
    bare.write(".agent-memory/boot/90-freeze.md", "- `app.py` is generated\n")
    return bare


class Client:
    """Begins with the settings of release 1, and runs the commands there as its host would."""

    def __init__(self, box, host, variant=""):
        self.box, self.host = box, host
        self.transcript = box.folder / "transcript.jsonl"
        box.write(SETTINGS[host], (RELEASE / f"settings/{host}{variant}.json").read_bytes())
        box.commit()

    @property
    def settings(self):
        return json.loads(self.box.read(SETTINGS[self.host]))

    def run(self, command, **fields):
        payload = {"session_id": "one", "cwd": str(self.box.root)}
        payload |= {"transcript_path": str(self.transcript), **fields}
        done = subprocess.run(
            ["/bin/sh", "-c", command],
            input=json.dumps(payload).encode(),
            cwd=self.box.root,
            env=self.box.env,
            capture_output=True,
            timeout=60,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    def fire(self, event, **fields):
        group = self.settings["hooks"][event][0]
        (hook,) = group["hooks"]
        return Reply(self.run(hook["command"], hook_event_name=event, **fields))

    def write(self, name, content):
        """Returns the gate's reply if it objected, and otherwise the step's."""
        _, before, after, _, _ = EVENTS[self.host]
        given = {"file_path": str(self.box.root / name), "content": content}
        tool, given, result = {
            "claude": ("Write", given, "ok"),
            "codex": ("apply_patch", {"command": f"*** Add File: {name}\n+x"}, "Exit code: 0"),
            "gemini": ("write_file", given, {"llmContent": "ok"}),
        }[self.host]
        call = {"tool_name": tool, "tool_input": given}
        if (gate := self.fire(before, **call)).decision:
            return gate
        self.box.write(name, content)
        call["tool_response"] = result
        return self.fire(after, **({"tool_calls": [call]} if self.host == "claude" else call))

    def pass_the_threshold(self):
        usage = {"input_tokens": 130_000}
        row = {
            "claude": {"type": "assistant", "message": {"usage": usage}},
            "codex": {
                "type": "token_usage_record",
                "payload": {"usage": {"total_tokens": 170_000}},
            },
            "gemini": {"type": "gemini", "tokens": {"total": 350_000}},
        }[self.host]
        self.transcript.write_text(json.dumps(row) + "\n")


@pytest.mark.slow
@pytest.mark.parametrize("host", SETTINGS)
def test_the_released_hooks_say_once_how_to_update_them(upgraded, host):
    client = Client(upgraded, host)
    command = "install" if host == "claude" else f"install --host {host}"
    first = client.fire("SessionStart", source="startup")
    assert first.notice.endswith(f"out of date; run `memory-harness {command}` to update them.")
    assert "out of date" not in first.context
    assert client.fire("SessionStart", source="startup", session_id="two").notice == ""


@pytest.mark.slow
@pytest.mark.parametrize("host", SETTINGS)
def test_once_replaced_the_hooks_carry_a_whole_turn(upgraded, host):
    client, (prompt, _, _, compact, stop) = Client(upgraded, host), EVENTS[host]
    model = {"model": "claude-sonnet-4-6"} if host == "claude" else {}
    upgraded.cli("install", "--host", host)
    upgraded.commit()
    start = client.fire("SessionStart", source="startup", **model)
    assert start.notice == ""
    assert "Write the cart." in start.context + client.fire(prompt, prompt="Do it.").context

    denial = client.write("app.py", "changed\n")
    assert denial.decision == "deny" and "is generated" in denial.reason

    assert client.write("cart.py", "cart = []\n").raw == ""
    client.pass_the_threshold()
    assert "Update PROGRESS.md" in client.write("tax.py", "rate = 1\n").context

    refusal = client.fire(stop)
    assert "cart.py" in (refusal.context if host == "claude" else refusal.reason)
    client.write("PROGRESS.md", progress("Test the cart."))
    upgraded.commit()
    assert client.fire(stop).raw == ""
    assert upgraded.verdicts("stop") == ["refuse", "allow"]

    client.fire(compact, trigger="manual")
    assert upgraded.verdicts("pre-compact") == ["allow"]
    assert len(upgraded.json("status")["sessions"]) == 1
    client.fire("SessionEnd", reason="other")
    assert upgraded.json("status")["sessions"] == []


@pytest.mark.parametrize(("variant", "theirs"), [("-statusline", ""), ("-two-lines", "mine | ")])
def test_the_released_status_line_shows_the_gauge(upgraded, variant, theirs):
    client = Client(upgraded, "claude", variant)
    command = client.settings["statusLine"]["command"]
    shown = client.run(command, context_window={"used_percentage": 42})
    assert shown.startswith(theirs) and "42%" in shown


def test_the_released_command_shim_runs_commands_and_passes_on_their_status(upgraded):
    shim = f"~/{DATA}/bin/memory-harness"
    assert json.loads(upgraded.sh(f"{shim} status --json"))["next"] == "Write the cart."
    said = upgraded.sh(f"{shim} no-such-command 2>&1; echo status $?")
    assert said.startswith("Usage: memory-harness ") and said.endswith("status 2\n")


def test_the_package_runs_as_a_module_and_main_takes_a_program_name(bare, capsys):
    said = bare.sh(f"{shlex.quote(sys.executable)} -I -m memory_harness --version")
    assert said.split()[-1] == __version__
    with pytest.raises(SystemExit) as ended:
        main(["--help"], prog_name="other-name")
    assert ended.value.code == 0 and capsys.readouterr().out.startswith("Usage: other-name ")


@pytest.mark.parametrize("name", [*SETTINGS, "claude-statusline", "claude-two-lines"])
def test_install_upgrades_each_released_command_in_place(upgraded, name):
    host, _, variant = name.partition("-")
    Client(upgraded, host, variant and f"-{variant}")
    said = upgraded.cli("install", "--host", host)
    assert ("approve the hooks again" in said) == (host == "codex")
    old, new = released(f"settings/{name}"), json.loads(upgraded.read(SETTINGS[host]))
    for event, (group,) in old["hooks"].items():
        (handler,) = group["hooks"]
        hook = re.search(r"/hooks/([\w-]+)", handler["command"])[1]
        handler["command"] = installer.command(hook, host)
        assert new["hooks"][event][0] == group
        assert json.dumps(new["hooks"][event]).count(f"/hooks/{hook}") == 1
    if variant == "statusline":
        old["statusLine"]["command"] = installer.command("statusline", host)
    assert "Bash(*memory-harness trust*)" not in json.dumps(new)
    assert new.get("statusLine") == old.get("statusLine")


@pytest.mark.parametrize("host", SETTINGS)
def test_uninstall_knows_the_released_settings_for_ours(upgraded, host):
    Client(upgraded, host)
    upgraded.cli("uninstall", "--host", host)
    assert not (upgraded.root / SETTINGS[host]).parent.exists()


@pytest.mark.slow
def test_doctor_names_the_hooks_that_the_released_settings_lack_and_adds_them(upgraded):
    Client(upgraded, "claude")
    findings = upgraded.json("doctor", status=1)["findings"]
    (fault,) = [finding for finding in findings if finding["level"] == "fault"]
    assert fault["detail"].endswith("lacks SessionStart, SubagentStart, PreToolUse")
    assert all(
        f["level"] == "ok" or f["unseen"] for f in upgraded.json("doctor", "--fix")["findings"]
    )


def test_an_install_leaves_the_same_commands_in_each_scope_so_that_none_fires_twice(upgraded):
    def stop_commands():
        paths = [*upgraded.root.glob(".claude/settings*"), upgraded.home / SETTINGS["claude"]]
        found = (json.loads(path.read_text())["hooks"]["Stop"] for path in paths)
        return {group["hooks"][0]["command"] for groups in found for group in groups}

    Client(upgraded, "claude")
    for name in (upgraded.home / SETTINGS["claude"], ".claude/settings.local.json"):
        upgraded.write(name, upgraded.read(SETTINGS["claude"]))
    assert "each other project" in upgraded.cli("install")
    assert stop_commands() == {installer.command("stop", "claude")}

    upgraded.sh("git checkout -q .claude/settings.json")
    assert "fire twice" in upgraded.cli("doctor", status=1)
    assert upgraded.json("doctor", "--fix")["ok"] and len(stop_commands()) == 1


@pytest.mark.parametrize("flags", [("--scope", "user"), ("--scope", "local"), ("--private",)])
def test_a_personal_install_leaves_the_committed_commands_and_warns_of_them(upgraded, flags):
    Client(upgraded, "claude")
    said = upgraded.cli("install", *flags)
    assert "fire twice here until you run `memory-harness install --scope project`" in said
    assert "nothing fires twice" not in said
    assert upgraded.sh("git diff .claude/settings.json") == ""


def command_line(command=main, name="memory-harness", parent=None):
    """Each command, flag and argument. An argument goes by its place: no caller names it."""
    context = click.Context(command, parent, **command.context_settings)
    found, place = {name: {}}, 0
    for parameter in command.get_params(context):
        kind, is_option = parameter.type, isinstance(parameter, click.Option)
        place += not is_option
        takes_value = not (is_option and (parameter.is_flag or parameter.count))
        facts = {
            "takes_value": takes_value,
            "repeatable": parameter.multiple or parameter.nargs == -1,
            "required": parameter.required,
            "default": parameter.to_info_dict()["default"] or None,
        }
        if takes_value:
            facts["type"] = kind.name
        if isinstance(kind, click.Choice):
            facts["enum"] = list(kind.choices)
        if isinstance(kind, click.IntRange):
            bounds = {"minimum": kind.min, "maximum": kind.max}
            facts |= {bound: value for bound, value in bounds.items() if value is not None}
        for label in parameter.opts + parameter.secondary_opts if is_option else [f"<{place}>"]:
            found[f"{name} {label}"] = facts
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= command_line(command.get_command(context, child), f"{name} {child}", context)
    return found


def config_keys(box):
    """Each key, with what the schema allows and the value in force when it is not set."""
    schema = json.loads(box.cli("config", "--schema"))

    def walk(node, value, path):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]] | node
        for key, child in node.get("properties", {}).items():
            yield from walk(child, value[key], [*path, key])
        if "properties" not in node:
            facts = {k: v for k, v in node.items() if k not in ("title", "description")}
            yield ".".join(path), facts | {"in_force": value}

    return dict(walk(schema, box.json("config"), []))


# The old default has never been seen to download. The changelog says how to keep it.
NEW_MODEL = [
    f"recall.model: {fact} was 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2' "
    "and is 'Xenova/all-MiniLM-L6-v2'"
    for fact in ("default", "in_force")
]


def broken_promises(old, new):
    """More choices, wider bounds and fewer demands break nothing. Any other change does."""

    def holds(fact, was, now):
        if fact == "enum":
            return now is None or (was is not None and set(was) <= set(now))
        if fact in ("minimum", "maximum"):
            sign = 1 if fact == "maximum" else -1
            was, now = (math.inf if bound is None else sign * bound for bound in (was, now))
            return was <= now
        return was == now or (fact, now) in (("required", False), ("repeatable", True))

    broken = [f"{name} has gone" for name in old if name not in new]
    for name in old.keys() & new.keys():
        for fact in {*old[name], "enum", "minimum", "maximum"}:
            was, now = old[name].get(fact), new[name].get(fact)
            if not holds(fact, was, now):
                broken.append(f"{name}: {fact} was {was!r} and is {now!r}")
    for name in new.keys() - old.keys():
        if new[name].get("required") and name.rpartition(" ")[0] in old:
            broken.append(f"{name} is new and required")
    return sorted(broken)


def test_every_released_command_flag_and_argument_is_taken_as_before():
    assert broken_promises(released("commands"), command_line()) == []


def test_every_released_config_key_keeps_its_default_and_its_values(box):
    # `undo` gave only false alarms on real sessions, so it must be asked for.
    assert broken_promises(released("config"), config_keys(box)) == [
        "guards.undo: default was True and is False",
        "guards.undo: in_force was True and is False",
        *NEW_MODEL,
    ]


def shape(value, path):
    """Each place in a JSON value, with its type."""
    yield path, JSON_TYPES[type(value)]
    if isinstance(value, dict):
        for key, child in value.items():
            yield from shape(child, f"{path}.{key}")
    elif isinstance(value, list):
        for child in value:
            yield from shape(child, f"{path}[]")


def json_keys(box):
    """The types at each place of every public JSON, in a project that leaves nothing empty."""
    box.write("extra.md", "More to know.\n")
    box.configure('bundle.include = ["extra.md"]')
    box.cli("decide", "Keep carts in SQLite", "--why", "One file", "--rejected", "Redis: a service")
    box.cli("task", "add", "Discounts", "--accept", "An expired code is refused")
    box.cli("task", "done", "T1")
    box.cli("skill", "new", "release", "--description", "Cut a release", "--step", "Tag it")
    agent = box.agent()
    agent.start()
    agent.prompt()
    agent.write("cart.py", tokens=50_000)
    box.cli("verify", "--", "true")
    agent.checkpoint(more="\n## Blockers\nThe tax rates are missing.\n")
    agent.write("tax.py")
    agent.stop()
    commands = ("status", "doctor", "config", "task list", "skill list", "drill")
    outputs = [(command, box.json(*command.split())) for command in commands]
    outputs += [
        ("recall", box.json("recall", "carts")),
        ("config --schema", json.loads(box.cli("config", "--schema"))),
        ("ledger.json", json.loads(box.read(".agent-memory/state/ledger.json"))),
    ]
    rows = box.read(".agent-memory/state/events.jsonl").splitlines()
    outputs += [("events.jsonl", json.loads(row)) for row in rows]
    box.write("PROGRESS.md", b"\xff\0\xfe")
    outputs.append(("status", {"problems": box.json("status")["problems"]}))
    found = {}
    for name, value in outputs:
        for path, kind in shape(value, f"{name}: $"):
            found.setdefault(path, set()).add(kind)
    return {path: {"types": sorted(kinds)} for path, kinds in found.items()}


def test_every_released_json_key_is_there_with_its_type(box):
    assert broken_promises(released("json-keys"), json_keys(box)) == []


@pytest.mark.slow
def test_commands_exit_with_the_documented_codes(box):
    def status(*arguments):
        with box.spawn(*arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            return run.wait()

    codes = {
        "success": status("task", "list"),
        "a fault": status("task", "start", "T9"),
        "wrong usage": status("decide", "No reason given"),
        "an unanswered drill": status("drill"),
        "the check's own": status("verify", "--", "exit 7"),
    }
    box.configure("verify.timeout = 1")
    codes["a timeout"] = status("verify", "--", "sleep", "60")
    assert list(codes.values()) == [0, 1, 2, 1, 7, 124], codes


def test_doctor_exits_0_on_warnings_and_1_on_a_fault(box):
    box.write(".agent-memory/boot/unnumbered.md", "Never loaded.\n")
    levels = {finding["level"] for finding in box.json("doctor", status=0)["findings"]}
    assert levels == {"ok", "warning"}
    box.configure("gauge.percent = 'most'")
    assert box.json("doctor", status=1)["ok"] is False


@pytest.mark.slow
def test_a_teammate_on_the_first_release_reads_and_writes_a_default_project(box):
    archive = ["git", "archive", "1c9e7a5879e317fe0cb0499b6bd9b8d3f397028e", "memory_harness"]
    packed = subprocess.run(archive, cwd=RELEASE.parents[2], capture_output=True)
    if packed.returncode:
        pytest.skip("this checkout lacks the history")
    subprocess.run(["tar", "x"], input=packed.stdout, cwd=box.folder, check=True)

    def old(words):
        return box.sh(f"{sys.executable} -m memory_harness {words}", PYTHONPATH=str(box.folder))

    for name in ("cart", "tax"):
        box.sh(f"git checkout -qb {name} main")
        box.cli("checkpoint", "--done", f"Built {name}", "--constraint", f"{name} in cents")
        box.cli("decide", f"Keep {name} in SQLite", "--why", "w", "--rejected", "r")
        box.cli("task", "add", f"Polish {name}")
        box.commit()
    box.sh("git merge -q --no-edit cart")
    assert "handoff" not in old("--help")
    read = old("boot") + old("task list")
    for words in ("Keep {} in SQLite", "Built {}", "{} in cents", "Polish {}"):
        assert words.format("cart") in read and words.format("tax") in read
    old("task add Refunds")
    assert len({task["id"] for task in box.json("task", "list")}) == 3
