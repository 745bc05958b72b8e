import pytest

from memory_harness.guards.readers import definitions


@pytest.mark.parametrize(
    ("rejected", "path", "content", "fires"),
    [
        ("Redis: a service", "a.py", "from redis.asyncio import Redis", True),
        ("Moment.js (large)", "a.ts", "import m from 'moment'", True),
        ("axios or got, as fetch will do", "a.js", "const g = require('got')", True),
        ("用Celery做队列：太重", "requirements.txt", "celery==5.3", True),
        ("A Redis cache", "docker-compose.yml", "    image: redis:7", True),
        ("Redis", "a.py", "# import redis\nredis_like = {}", False),
        ("Redis", "README.md", "import redis", False),
        ("Redis", "a.py", "import redistribute", False),
        ("JSON files: no locking", "a.py", "import json", False),
        ("Redis: needs docker", "a.py", "import docker", False),
    ],
)
def test_an_edit_that_brings_in_a_rejected_option(box, agent, rejected, path, content, fires):
    box.cli("decide", "Keep it small", "--why", "Fewer parts", "--rejected", rejected)
    assert ("Fewer parts" in agent.write(path, content).context) == fires
    assert agent.write(f"again/{path}", content).raw == ""


def test_an_install_gets_an_archived_decision_but_not_a_superseded_one(box, agent):
    archived = "## D-1: A\n- Rejected: Redis\n## D-2: B\n- Rejected: Celery\n- Superseded by: D-3\n"
    box.write(".agent-memory/archive/decisions-2020-01.md", archived)
    for quiet in ("pip install celery", "pip uninstall redis", "git add redis"):
        assert agent.step("Bash", {"command": quiet}).raw == ""
    assert "[D-1]" in agent.step("Bash", {"command": "cd x && uv add 'redis>=5'"}).context


def test_a_library_already_in_use_is_not_brought_in(box, agent):
    box.write("cache.py", "import redis\n")
    box.cli("decide", "Queue in SQL", "--why", "w", "--rejected", "Redis")
    box.commit()
    assert agent.write("more.py", "import redis\n").raw == ""


@pytest.mark.parametrize(
    ("command", "between", "fires"),
    [
        ("make", None, True),
        ("make", "cat app.py", True),
        ("make", "sleep 1", False),
        ("make", "sed -i s/a/{}/ app.py", False),
        ("curl localhost/health", None, False),
        ("gh run view 1", None, False),
    ],
)
def test_a_third_identical_call(agent, command, between, fires):
    said = []
    for number in range(4):
        said.append(agent.step("Bash", {"command": command}).context)
        if between:
            agent.step("Bash", {"command": between.format(number)}, str(number))
    assert [bool(words) for words in said] == [False, False, fires, False]


@pytest.mark.parametrize(
    ("source", "user", "code", "uses"),
    [
        ("pkg/lib.py", "a.py", "from pkg.lib import (\n  other,\n  f as g)", True),
        ("pkg/lib.py", "a.py", "from pkg import lib as x\nx.f()", True),
        ("pkg/__init__.py", "a.py", "import pkg\npkg.f()", True),
        ("lib.py", "lib.py", "def g():\n  return f()", True),
        ("lib.py", "a.py", "from other import f\nf()", False),
        ("lib.py", "a.py", "# from lib import f\nx.f()", False),
        ("lib.ts", "a.tsx", "import {\n g, f as h } from '../lib.js'", True),
        ("lib/index.js", "a.js", "const l = require('./lib')\nl.f()", True),
        ("lib.ts", "a.ts", "import { g as f } from './lib'", False),
        ("lib.ts", "a.ts", "import { f } from 'lib'\n// import { f } from './lib'", False),
    ],
)
def test_who_uses_a_definition(source, user, code, uses):
    assert definitions.uses(user, code.encode(), "f", source) == uses


@pytest.mark.parametrize(
    ("command", "fires"),
    [
        ("git rm -q lib.ts && git commit -qm gone", True),
        ("echo \"export { f } from './new'\" > lib.ts", False),
        ("sed -i 's/f()/f(x)/' lib.ts", False),
        ("mkdir a && git mv lib.ts a/ && sed -i 's|/lib|/a/lib|' use.ts", False),
    ],
)
def test_a_removed_definition_is_named_once(box, agent, command, fires):
    box.write("lib.ts", "export function f() {}\n")
    box.write("use.ts", "import { f } from './lib'\n")
    box.commit()
    agent.prompt()
    agent.shell(command)
    assert ("`f` from lib.ts, but it is still used in use.ts" in agent.stop().context) == fires
    assert "You removed" not in agent.stop().context


def test_the_bundle_marks_remembered_paths_that_are_gone(box):
    box.write("src/deep/cart.py", "")
    box.write("src/tax.py", "")
    box.write("PROGRESS.md", "Edit `cart.py`, src/tax.py:3 and/or https://x.example/a.py")
    box.commit()
    assert "gone" not in box.cli("boot")
    box.sh("rm src/tax.py")
    assert "gone or not made yet: src/tax.py." in box.cli("boot")


def test_a_subagents_edit_is_a_change_between_two_calls(agent):
    for _ in range(3):
        agent.write("app.py", agent_id="a1")
        assert agent.step("Bash", {"command": "npx tsc"}).raw == ""


@pytest.mark.parametrize(
    "command",
    [
        "cat > notes.md <<EOF\npip install redis\nEOF",
        "git commit -m 'Explain\n\npip install redis'",
        "git commit -m \"$(cat <<'E'\nDon't\npip install redis\nE\n)\"",
        "pip install requests # not redis",
    ],
)
def test_talk_of_an_install_is_no_install(box, agent, command):
    box.cli("decide", "SQLite", "--why", "w", "--rejected", "Redis")
    assert agent.step("Bash", {"command": command}).raw == ""
    assert "brings in redis" in agent.step("Bash", {"command": "pip install \\\n redis"}).context


@pytest.mark.parametrize(
    ("coding", "removed", "fires"),
    [("", "old", False), ("# coding: gbk\n", "old", False), ("# coding: gbk\n", "total", True)],
)
def test_a_source_file_in_a_legacy_encoding_is_not_taken_for_empty(
    box, agent, coding, removed, fires
):
    box.write("lib.py", f"{coding}# 合计\ndef total(): ...\ndef old(): ...\n".encode("gbk"))
    box.write("use.py", "from lib import total\n")
    box.commit()
    agent.prompt()
    agent.shell(f"sed -i '/def {removed}/d' lib.py")
    assert ("You removed `total`" in agent.stop().context) == fires


@pytest.mark.parametrize(("prompt", "fires"), [("Please revert that.", False), ("Go on.", True)])
def test_a_revert_that_was_asked_for_is_known_without_storing_the_request(box, prompt, fires):
    box.configure("bundle.requests = false", "guards.undo = true")
    agent, before = box.agent(), box.read("app.py")
    agent.start()
    agent.write("app.py")
    agent.start("compact")
    agent.prompt(prompt)
    assert ("as it was before" in agent.write("app.py", before).context) == fires
