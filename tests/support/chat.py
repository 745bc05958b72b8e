"""A scripted model behind Chat Completions, which pi, Qwen Code, Copilot CLI and OpenCode speak."""

import json
import uuid

from tests.support import clients

URL = f"{clients.URL}/v1"
SUBTASK = "SUBTASK"  # A subagent is known by this word in its prompt.
_ASKS_FOR_SUMMARY = (
    "<conversation>",
    "<state_snapshot>",
    "anchored summary",
    "detailed summary of the conversation",
)
_ASKS_FOR_HEADINGS = "Return only the structured summary"  # OpenCode 2 wants one of its own.


def say(text="ok", tokens=5_000):
    return {"content": text}, tokens


def use(name, tokens=5_000, /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
    return {"content": None, "tool_calls": [call]}, tokens


TOO_LONG = None, 0


def client_env(box, **more):
    """pi and Qwen Code need a newer Node than Debian has."""
    return clients.client_env(box, clients.conda("nodejs=22") / "bin", **more)


class Chat:
    """`sent` has the main thread's requests, and `to_subagent` a subagent's."""

    def __init__(self):
        self.mock = clients.Mock(self._answer)

    def script(self, replies, subagent=()):
        self.sent, self.to_subagent = clients.Sent(), clients.Sent()
        self._left = {self.sent: list(replies), self.to_subagent: list(subagent)}

    def _next(self, body):
        messages = body["messages"]
        if any(cue in json.dumps(messages[-1]) for cue in _ASKS_FOR_SUMMARY):
            self.sent.compacted_at = len(self.sent.whole)
            self.summary_request = json.dumps(messages)
            return say("<state_snapshot>A summary.</state_snapshot>")
        if _ASKS_FOR_HEADINGS in json.dumps(messages[-1]):
            self.sent.compacted_at = len(self.sent.whole)
            return say("## Important Context\nA summary.")
        if not body.get("tools"):
            return say("A title")
        prompts = json.dumps([message for message in messages if message["role"] == "user"])
        thread = self.to_subagent if SUBTASK in prompts else self.sent
        spoke = max((n for n, m in enumerate(messages) if m["role"] == "assistant"), default=-1)
        thread.add(messages, messages[spoke + 1 :])
        return self._left[thread].pop(0) if self._left[thread] else say()

    def _answer(self, path, headers, body):
        message, tokens = self._next(body)
        if message is None:
            error = {
                "code": "context_length_exceeded",
                "message": "maximum context length exceeded",
            }
            return 400, "application/json", json.dumps({"error": error})
        message = {"role": "assistant", **message}
        ending = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
        reply = {"id": uuid.uuid4().hex, "created": 1, "model": body["model"]}
        if not body.get("stream"):
            reply |= {"object": "chat.completion", "choices": [ending | {"message": message}]}
            return 200, "application/json", json.dumps(reply | {"usage": usage})
        reply["object"] = "chat.completion.chunk"
        chunks = [
            json.dumps(reply | {"choices": [{"index": 0, "delta": message}]}),
            json.dumps(reply | {"choices": [ending | {"delta": {}}], "usage": usage}),
            "[DONE]",
        ]
        return 200, "text/event-stream", "".join(f"data: {chunk}\n\n" for chunk in chunks)
