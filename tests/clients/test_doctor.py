"""What `doctor` says of each real client, and that each obstacle it names really is one."""

import json
import string

import pytest

from tests.support import clients
from tests.support.any_client import DRIVERS
from tests.support.claude import script
from tests.support.copilot import Copilot
from tests.support.told import BUNDLE

# It writes a request's usage a moment after it has begun the calls.
UNTIL_COPILOT_HAS_COUNTED = (
    "until grep -rqs 'session[.]usage_record' ~/.copilot/session-state; do sleep 0.1; done"
)


@pytest.mark.parametrize("name", DRIVERS)
def test_a_client_is_seen_once_it_has_run(box, name):
    host = name.rstrip(string.digits)  # A host may have a client for each major version.
    driver = DRIVERS[name](box)
    driver.run(driver.shell(UNTIL_COPILOT_HAS_COUNTED if name == "copilot" else "pwd"))
    # The driver runs Codex with a flag in place of approval.
    findings = box.json("doctor", status=int(host == "codex"))["findings"]
    found = {finding["check"]: finding for finding in findings}
    hooks = found[f"{host} hooks"]
    assert hooks["last_fired"] and not hooks["unseen"]
    version = None if host == "gemini" else clients.version_of(name)
    assert hooks["client_version"] == version
    assert found[f"{host} gauge"]["level"] == "ok"
    # Copilot CLI runs Claude Code's hooks too.
    assert found["claude hooks"]["unseen"] == (host != "claude")


def test_claude_code_obeys_the_strongest_switch(box, claude):
    box.write(box.home / ".claude/settings.json", json.dumps({"disableAllHooks": True}))
    assert BUNDLE not in claude.run(script(), "go").main[0].text
    said = box.cli("doctor", status=1)
    assert "disableAllHooks is set" in said and said.startswith("unseen")

    box.write(".claude/settings.local.json", json.dumps({"disableAllHooks": False}))
    assert BUNDLE in claude.run(script(), "go").main[0].text
    assert "disableAllHooks" not in box.cli("doctor")


def test_gemini_skips_a_hook_that_any_scope_lists_as_disabled(box, gemini):
    for path, name in ((box.home, "stop"), (box.root, "prompt")):
        settings = json.loads(box.read(path / ".gemini/settings.json"))
        settings["hooksConfig"] = {"disabled": [f"memory-harness-{name}"]}
        box.write(path / ".gemini/settings.json", json.dumps(settings))
    gemini.run()
    assert box.verdicts("stop") == [] and box.json("journal")["entries"] == []
    said = box.cli("doctor", status=1)
    assert "lists memory-harness-stop" in said and "lists memory-harness-prompt" in said
    assert "Gemini CLI (version unknown) last fired" in said  # Its other hooks do run.


def test_codex_ignores_a_hooks_file_with_a_key_that_it_does_not_know(box, codex):
    hooks = json.loads(box.read(".codex/hooks.json"))
    box.write(".codex/hooks.json", json.dumps(hooks | {"comment": "Ours"}))
    assert not codex.run().told(BUNDLE)
    assert "for its key 'comment'" in box.cli("doctor", status=1)


def test_copilot_skips_the_hooks_of_a_project_below_the_top_of_its_repository(bare):
    shop = bare.root / "shop"
    bare.write("shop/.agent-memory/config.toml", "")
    bare.cli("install", "--host", "copilot", cwd=shop)
    copilot = Copilot(bare)
    copilot.trust(bare.root, shop)
    assert BUNDLE not in copilot.run(cwd=shop).whole[0]
    assert "the repository's top" in bare.cli("doctor", status=1, cwd=shop)
