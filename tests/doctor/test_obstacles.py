"""What lies outside our own files and keeps the hooks from working."""

import json
import sqlite3
import sys

import pytest


def said(box, status, **env):
    findings = box.json("doctor", status=status, **env)["findings"]
    return "\n".join(f"{f['detail']} {f['fix']}" for f in findings if f["level"] != "ok")


def put(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def test_disable_all_hooks_is_no_fault_where_a_stronger_file_overrides_it(box):
    put(box.home / ".claude/settings.json", {"disableAllHooks": True})
    assert "disableAllHooks" in said(box, 1)
    put(box.root / ".claude/settings.local.json", {"disableAllHooks": False})
    assert "disableAllHooks" not in said(box, 0)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("managed-settings.json", "disableAllHooks"),
        ("managed-settings.d/10-hooks.json", "allowManagedHooksOnly"),
    ],
)
def test_managed_settings_outrank_the_users(box, name, key):
    put(box.root / ".claude/settings.local.json", {key: False})
    put(box.folder / "managed" / name, {key: True})
    assert f"{key} is set in {box.folder}/managed/{name} Ask your administrator" in said(box, 1)


@pytest.mark.slow
def test_gemini_needs_a_trusted_folder_and_no_hook_of_ours_disabled(box):
    box.cli("install", "--host", "gemini")
    rules = box.home / ".gemini/trustedFolders.json"
    assert "does not trust" in said(box, 1)
    put(rules, {str(box.folder): "TRUST_FOLDER", str(box.root): "DO_NOT_TRUST"})
    assert "does not trust" in said(box, 1)
    put(rules, {str(box.folder / "sibling"): "TRUST_PARENT"})
    assert "does not trust" not in said(box, 0)
    disabled = {"hooksConfig": {"disabled": ["mine", "memory-harness-stop"]}}
    put(box.home / ".gemini/settings.json", disabled)
    assert "lists memory-harness-stop Take" in said(box, 1)


def test_an_sqlite_without_fts5_is_a_fault(box, monkeypatch):
    class Plain(sqlite3.Connection):
        def execute(self, statement, *values):
            return super().execute(statement.replace("fts5", "absent"), *values)

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Plain))
    assert "lacks FTS5" in said(box, 1)


def test_a_python_that_has_lost_its_libraries_says_to_reinstall(box):
    box.sh(f"{sys.executable} -m venv --without-pip ../upgraded")
    run = "~/.local/share/memory-harness/hooks/run.sh"
    box.sh(f"sed -i 's|^python=.*|python={box.folder}/upgraded/bin/python|' {run}")
    box.configure("gauge.percent = 50")
    payload = {"session_id": "one", "cwd": str(box.root), "source": "startup"}
    reply = box.agent().send("session-start", json.dumps(payload).encode())
    assert "Reinstall Memory Harness" in reply and "doctor" not in reply
