"""What the harness adds to one scripted day on the real Claude Code client."""

import tempfile

from tokenizers import Tokenizer

from tests.support.claude import Claude, script
from tests.support.sandbox import Sandbox
from tests.support.work_day import DAY, Worker

HABITS = ("none", "follows", "records", "waits")


def day(habit):
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder, "shop")
        costs = Worker(box if habit == "none" else box.installed(), habit).run(Claude(box))
        if habit == "records":
            print(f"Rules recorded on the way: {box.cli('rule', 'list').count(' Turn ')}")
        return costs


def first_request(installed):
    """All of it, and the lines in it that the harness wrote."""
    with tempfile.TemporaryDirectory() as folder:
        box, ours = Sandbox(folder, "shop"), ""
        if installed:
            box.cli("install")
        box.commit()
        if installed:
            skills = (f"- {s['name']}: {s['description']}\n" for s in box.json("skill", "list"))
            ours = box.cli("boot") + box.read("AGENTS.md") + "".join(skills)
        sent = Claude(box).run(script(), "Hello.").main[0].text
        return sent, "\n".join(line for line in ours.splitlines() if line in sent)


if __name__ == "__main__":
    days = [day(habit) for habit in HABITS]
    print(f"{'requests/refusals/commits':26}", *(f"{habit:>9}" for habit in HABITS))
    for kind, *costs in zip(DAY, *days, strict=True):
        print(f"{kind:26}", *(f"{c.requests}/{c.refusals}/{c.commits}".rjust(9) for c in costs))
    print(f"{'requests in all':26}", *(f"{sum(c.requests for c in costs):9}" for costs in days))
    # Claude's own tokenizer is not published.
    tokenizer = Tokenizer.from_pretrained("openai-community/gpt2").compile()
    texts = (first_request(False)[0], *first_request(True))
    without, with_it, ours = (len(tokenizer.encode(text).ids) for text in texts)
    print(f"A fresh project's fixed text: {ours} GPT-2 tokens.")
    print(f"With the client's framing, its first request grows by {with_it - without}.")
