"""What the commands that add to a memory file have in common."""

from __future__ import annotations

import datetime
from collections.abc import Sequence

from memory_harness.memory.markdown import given

WAIT_SECONDS = 60  # How long a command waits for the memory lock.


def today() -> str:
    return datetime.date.today().isoformat()


def one_line(value: str, what: str) -> str:
    """For a line that other programs read too, and that therefore cannot be marked verbatim."""
    return given.one_line(value, what).replace("<!--", "<! --")


def keyword_list(keywords: Sequence[str]) -> str:
    return ", ".join(keyword for keyword in keywords if keyword.strip())


def appended(content: str, block: str, title: str) -> str:
    """The content with the block at its end. An empty file gets the title first."""
    before = content.rstrip("\n") if content.strip() else f"# {title}"
    return f"{before}\n\n{block}\n"


def with_item(content: str, item: str, title: str) -> str:
    """As `appended`, but the item joins the list that the content ends with, if there is one."""
    content = content.rstrip("\n")
    last_line = content.rpartition("\n")[2]
    if last_line.startswith("- "):
        return f"{content}\n{item}\n"
    return appended(content, item, title)
