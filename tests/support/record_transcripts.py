"""Have real clients write the transcripts in tests/past/recorded, in a day on their screens.

    .venv/bin/python -m tests.support.record_transcripts claude-2.1.163 codex-0.177.3

Each takes a few minutes. Long strings are cut, and the paths are those of no machine.
"""

import json
import re
import shutil
import sys
import tempfile
import time

from tests.support import clients, told
from tests.support import codex as gpt
from tests.support.claude import Claude, bash, delegate, say, script, use, write
from tests.support.long_day import QUESTION
from tests.support.sandbox import Sandbox, wait_until
from tests.support.saved import RECORDED, RECORDED_HOME, RECORDED_ROOT, slug
from tests.support.screen import on_screen
from tests.support.terminal import in_terminal

LONGEST = 400
OPENING = 50  # Enough to tell which of the client's own texts it is.
CLIENTS_FIELDS = (
    *("base_instructions", "developer_instructions", "replacement_history", "declinedCalls"),
    *("hookTextLead", "lastPrompt", "fragments"),
)
CLIENTS_OPENINGS = (
    *("This session is being continued", "Another language model", "<local-command-caveat>"),
    *("[Tool call", "<task-notification>", "Async agent", "Command running in background"),
)
# They repeat the client's system prompt and settings.
LEFT_OUT = ("api-request", "api-request-shape", "api-request-route", "atis-latch", "world_state")


def slowly(request):
    time.sleep(4)
    return say("Slowly.")


def plan_file(request):
    return write(re.search(r"/\S+/plans/\S+\.md", request.text)[0], "PLAN TEXT")


def set_up_claude(box):
    """Other people's hooks, and a custom command. What a program says is in capitals."""
    box.write("../prompt.sh", "if grep -q Acme; then exit 2; fi; echo HOOK TEXT")
    box.write(
        "../stop.sh", "if [ -e ../refuse ]; then rm ../refuse; echo STOP TEXT >&2; exit 2; fi"
    )
    box.write("../wait.sh", "until [ -e ../go ]; do sleep 0.2; done")
    hooks = {
        event: [{"hooks": [{"type": "command", "command": f"sh {box.folder}/{name}.sh"}]}]
        for event, name in (("UserPromptSubmit", "prompt"), ("Stop", "stop"))
    }
    allowed = {"allow": ["Bash(sh ../wait.sh)", "Bash(sleep:*)"]}
    settings = {"showClearContextOnPlanAccept": True, "hooks": hooks, "permissions": allowed}
    box.write(".claude/settings.json", json.dumps(settings))
    box.write(".claude/commands/fix.md", "COMMAND BODY $ARGUMENTS")


def day_with_claude(box, version):
    claude = Claude(box, version)
    set_up_claude(box)
    is_ancient = version == "2.1.50"

    def turn(words, shown, *replies):
        claude.policy = script(*replies or [say(shown)])
        screen.press("C-u")
        screen.enter(words, shown)
        time.sleep(1)

    def rewind():
        screen.press("C-u", "/rewind", "Enter", "", "Up", "Enter")
        screen.wait_for("Never mind")
        screen.press("Enter", "", "")

    with on_screen(claude, "--permission-mode default") as screen:
        time.sleep(4)
        turn("Always use Oracle.", "So be it.")
        rewind()
        turn("Keep amounts in cents.", "Shall I use SQLite?")
        asking = use("AskUserQuestion", {"questions": [QUESTION]})
        turn("yes", "Which way?", asking, bash("touch ../a"), bash("touch ../b"), say("Noted."))
        screen.press("Down", "Down", "the scenic way", "Enter")
        screen.wait_for(r"touch \.\./a.*proceed")
        screen.press("Up", "Tab", "nothing goes above", "Enter")
        screen.wait_for(r"touch \.\./b.*proceed")
        screen.press("Tab", "only this once", "Enter")
        screen.wait_for("Noted")

        turn("Wait.", "wait.sh", bash("sh ../wait.sh"), say("Waited."))
        screen.press("Take this back.", "Enter", "", "Up", "C-u", "Never push.", "Enter", "")
        box.write("../go", "")
        screen.wait_for("Waited")
        claude.policy = script(slowly, say("Tabs it is."), say("Tabs it is."))
        screen.press("", "C-u", "Be slow.", "Enter", "", "Tabs, not spaces.", "Enter")
        wait_until(lambda: any("Tabs, not" in request.new for request in claude.requests))
        screen.press("", "", "", "C-u", "Bill Acme first.", "Enter", "", "")
        turn("/fix the login bug", "Fixed.")

        box.write("../refuse", "")
        helper = delegate(prompt="SUBAGENT PROMPT")
        helper.blocks[0]["name"] = "Task" if is_ancient else "Agent"
        background = use("Bash", {"command": "sleep 1", "run_in_background": True})
        turn("Get help.", "Helped.", helper, background, say("Almost."), *[say("Helped.")] * 2)
        time.sleep(4)
        turn("Always use MongoDB.", "Mongo.")
        rewind()
        turn("Add the tax.", "Taxed.")
        if not is_ancient:
            job = {"cron": "* * * * *", "prompt": "SCHEDULED PROMPT", "recurring": False}
            turn("Check later.", "Will do.", use("CronCreate", job), say("Will do."), say("Fired."))
            wait_until(lambda: "Fired." in screen.text(), 180)
        turn("/compact keep the tax rules", "Compacted", say())
        turn("Run it.", "sleep 30", bash("sleep 30"))
        screen.press("Escape", "", "C-u", "/plan", "Enter", "")
        turn("Plan the queue.", "clear context", plan_file, use("ExitPlanMode", {}), say("Built."))
        screen.press("Enter")
        screen.wait_for("Built")
        time.sleep(1)
    (folder,) = box.home.glob(".claude/projects/*")
    longest = max(folder.glob("*.jsonl"), key=lambda path: path.stat().st_size)
    fork = [claude.program, "-p", "Try a fork.", "--resume", longest.stem, "--fork-session"]
    claude.mock.run(fork, cwd=box.root, env=claude.env())
    return folder


def day_with_codex(box, version):
    codex = gpt.Codex(box.installed(), version)
    told.add_censor(box, ".codex/hooks.json", "UserPromptSubmit")
    codex.replies, codex.sent = [], clients.Sent()

    def turn(words, shown, *replies):
        codex.replies = list(replies or [gpt.say(shown)])
        screen.press("C-u")
        screen.enter(words, shown)
        time.sleep(1.5)

    arguments = ["--dangerously-bypass-hook-trust"]
    with in_terminal(codex, codex.mock, arguments, "Use existing model|Ask Codex") as screen:
        time.sleep(2)
        if "Use existing model" in screen.text():
            screen.press("Down", "Enter")
        turn("Keep amounts in cents.", "Shall I use SQLite?")
        turn("yes", "Noted.")
        turn("Always use MongoDB.", "Mongo.")
        screen.press("Escape", "", "Escape", "", "Enter")
        screen.wait_for("Conversation reverted")
        turn("Add the tax.", "Taxed.")
        turn("Wait.", "Working", gpt.shell("sleep 6"), gpt.say("Waited."))
        screen.enter("Never push.", "Waited.")
        turn("Bill Acme first.", "Blocked by hook")
        turn("!echo SHELL TEXT", "You ran")
        turn("/compact", "Context compacted")
        turn("/plan", "Plan mode")
        question = {key: QUESTION[key] for key in ("question", "header", "options")}
        asking = gpt.use("request_user_input", questions=[question | {"id": "way"}])
        plan = gpt.say("<proposed_plan>\nPLAN TEXT\n</proposed_plan>")
        turn("Plan the queue.", "Which way?", asking, plan, gpt.say("Built."))
        screen.press("Down", "Enter")
        screen.wait_for("Implement this plan")
        screen.press("Down", "Enter")
        screen.wait_for("Built")
        turn("/init", "Written.")
        turn("Run it.", "Working", gpt.shell("sleep 30"))
        screen.press("Escape", "", "")
    (folder,) = box.home.glob(".codex/sessions/*/*/*")
    codex.run(prompt="Try a fork.", arguments=("fork", min(folder.iterdir()).stem[-36:]))
    helper = gpt.use("spawn_agent", "multi_agent_v1", message="SUBAGENT PROMPT")
    codex.run(helper, gpt.shell("sleep 2"), gpt.write("a.py"), prompt="Get help.")
    return folder


def cut(value, longest):
    if isinstance(value, dict):
        return {
            key: cut(item, OPENING if key in CLIENTS_FIELDS else longest)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [cut(item, longest) for item in value[:8]]
    if isinstance(value, str):
        return value[: OPENING if value.startswith(CLIENTS_OPENINGS) else longest]
    return value


def without_bulk(row):
    """Most attachments are the client's own instructions, and matter only as links."""
    attachment = row.get("attachment", {})
    if attachment.get("type") not in (None, "queued_command", "hook_success"):
        row["attachment"] = {"type": attachment["type"]}
    if row.get("type") == "api-request-blob":
        row["message"]["content"] = row["message"]["content"][-1:]
    if row.get("type") == "turn_context":
        row["payload"] = {key: row["payload"][key] for key in ("turn_id", "cwd")}
    row.pop("rendered", None)
    is_model_input = row.get("payload", {}).get("type") == "message"
    is_never_read = is_model_input or row["type"] in ("api-request-blob", "system")
    return cut(row, OPENING if is_never_read else LONGEST)


def keep(box, folder, client):
    shutil.rmtree(RECORDED / client, ignore_errors=True)
    for path in folder.rglob("*.jsonl"):
        content = path.read_text().replace(str(box.root), RECORDED_ROOT)
        content = content.replace(slug(box.root), slug(RECORDED_ROOT))
        content = content.replace(str(box.home), RECORDED_HOME)
        content = content.replace(str(box.folder), RECORDED_HOME)
        content = re.sub(
            rf"({RECORDED_HOME})?/tmp/claude-\d+", f"{RECORDED_HOME}/tmp/claude", content
        )
        rows = (json.loads(line) for line in content.splitlines())
        kept = (without_bulk(row) for row in rows if row["type"] not in LEFT_OUT)
        target = RECORDED / client / path.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in kept))


def main():
    for client in sys.argv[1:]:
        name, _, version = client.partition("-")
        day = {"claude": day_with_claude, "codex": day_with_codex}[name]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            box = Sandbox(folder, "project")
            keep(box, day(box, version), client)


if __name__ == "__main__":
    main()
