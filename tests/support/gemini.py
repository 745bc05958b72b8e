"""The real Gemini CLI, driven against a scripted model."""

import json
import uuid

from tests.support import chat, clients

SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


def say(text="ok", tokens=5_000):
    return {"text": text}, tokens


def use(name, tokens=5_000, **arguments):
    return {"functionCall": {"name": name, "args": arguments}}, tokens


def shell(command=None, tokens=5_000):
    return use("run_shell_command", tokens, command=command or f"seq 900; echo {uuid.uuid4().hex}")


def write(path, content="x = 1\n", tokens=5_000):
    return use("write_file", tokens, file_path=path, content=content)


class Gemini:
    def __init__(self, box):
        self.box = box
        self.program = clients.install("gemini")
        self.mock = clients.Mock(self._answer)
        self.env = clients.client_env(
            box,
            GEMINI_API_KEY="made-up",
            GOOGLE_GEMINI_BASE_URL=clients.URL,
            GEMINI_CLI_NO_RELAUNCH="true",
            GEMINI_CLI_TRUST_WORKSPACE="true",
        )
        (box.home / ".gemini").mkdir(exist_ok=True)
        (box.home / ".gemini/settings.json").write_text(json.dumps(SETTINGS))
        box.cli("install", "--host", "gemini")
        box.commit()

    def _answer(self, path, headers, body):
        if "countTokens" in path:
            return 200, "application/json", '{"totalTokens": 500}'
        streamed, turns = "stream" in path, body["contents"]
        if streamed:
            own = [number for number, turn in enumerate(turns) if turn["role"] == "model"]
            is_subagent = chat.SUBTASK in json.dumps(turns[: own[0] if own else None])
            thread = self.to_subagent if is_subagent else self.sent
            replies = self.subagent_replies if is_subagent else self.replies
            thread.add(turns, turns[own[-1] + 1 if own else 0 :])
            last = use("complete_task", result={"response": "ok"}) if is_subagent else say()
            part, tokens = replies.pop(0) if replies else last
        elif "state_snapshot" in json.dumps(body.get("systemInstruction")):
            part, tokens = say("<state_snapshot>A summary.</state_snapshot>")
            self.sent.compacted_at = len(self.sent.whole)
        else:
            part, tokens = say("{}")
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": tokens, "candidatesTokenCount": 0, "totalTokenCount": tokens}
        text = json.dumps({"candidates": [candidate], "usageMetadata": usage})
        return (
            (200, "text/event-stream", f"data: {text}\n\n")
            if streamed
            else (200, "application/json", text)
        )

    def run(self, *replies, prompt="go", arguments=(), subagent=()):
        self.replies, self.sent = list(replies), clients.Sent()
        self.subagent_replies, self.to_subagent = list(subagent), clients.Sent()
        command = [self.program, "-m", "gemini-2.5-pro", "--approval-mode", "yolo", *arguments]
        self.sent.output = self.mock.run([*command, "-p", prompt], cwd=self.box.root, env=self.env)
        return self.sent
