"""Claude Code writes its transcript while a hook reads it."""

import json

from memory_harness import hosts
from memory_harness.events import Bookmark, Event
from memory_harness.hosts.claude import rows

APPROVAL = {
    "type": "user",
    "permissionDecision": {"decision": "accept", "source": "user_temporary"},
    "message": {"content": [{"type": "text", "text": "but British spelling"}]},
}


def test_a_row_that_arrives_between_two_readings_is_heard_once(tmp_path, monkeypatch):
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text("{}\n")
    news = rows.news

    def news_after_a_write(bookmark):
        transcript.write_text(f"{{}}\n{json.dumps(APPROVAL)}\n")
        return news(bookmark)

    monkeypatch.setattr(rows, "news", news_after_a_write)
    host, position, heard = hosts.load("claude"), len("{}\n"), []
    for kind in ("step", "stop"):
        event = Event(host, kind, "session", str(tmp_path))
        host.measure(event, Bookmark(str(transcript), position, []))
        position = event.usage.position
        heard += [item.text for item in event.for_journal]
    assert heard == ["but British spelling"]
