"""What lies outside our own files and keeps the hooks from working."""

import json
import sqlite3
import sys


def said(box, status, **env):
    findings = box.json("doctor", status=status, **env)["findings"]
    return "\n".join(f"{f['detail']} {f['fix']}" for f in findings if f["level"] != "ok")


def put(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def test_disable_all_hooks_is_not_named_where_a_stronger_file_overrides_it(box):
    put(box.home / ".claude/settings.json", {"disableAllHooks": True})
    assert "disableAllHooks" in said(box, 1)
    put(box.root / ".claude/settings.local.json", {"disableAllHooks": False})
    assert "disableAllHooks" not in said(box, 0)


def test_geminis_list_of_disabled_hooks_is_a_fault_only_where_it_surely_counts(box):
    disabled = '{// mine\n"hooksConfig": {"disabled": ["mine", "memory-harness-stop"]}}'
    box.write(".gemini/settings.json", disabled)
    box.cli("install", "--host", "gemini")
    assert "lists memory-harness-stop Take" in said(box, 1)
    box.cli("install", "--host", "gemini", "--scope", "user")  # The folder may not be trusted.
    assert "lists" not in said(box, 0)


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
