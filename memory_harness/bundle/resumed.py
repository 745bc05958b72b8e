"""On resume the host replays the old bundle, so only what has changed is given."""

from __future__ import annotations

from memory_harness.messages import journal_messages
from memory_harness.system import files
from memory_harness.text import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.bundle.fit import Section


FACTS = "=== Measured facts ==="


def _parts(sections: list[Section]) -> dict[str, str]:
    """Each file's section by its title, and each fact by itself, whatever its age."""
    parts = {
        s.title.partition("\n")[0]: s.render() for s in sections if s.kept and s.title != FACTS
    }
    facts = (line for s in sections if s.title == FACTS for line in s.text.split("\n"))
    return parts | {files.digest(display.ageless(line)): line for line in facts}


def digests(sections: list[Section]) -> dict[str, str]:
    return {name: _digest(text) for name, text in _parts(sections).items()}


def _digest(text: str) -> str:
    return files.digest(display.ageless(text) if text.startswith("- ") else text)


def changes(whole: str, sections: list[Section], held: dict[str, str]) -> str:
    """`held` has the digests of what the model was last given, if that is known."""
    if not held:
        return f"{whole}\n{journal_messages.NEWER_BUNDLE}"
    parts = _parts(sections)
    new = [text for name, text in parts.items() if held.get(name) != _digest(text)]
    changed = [text for text in new if not text.startswith("- ")]
    changed += [
        f"{name}\n(now empty, or not in force)"
        for name in held
        if name not in parts and name[:3] == "==="
    ]
    # A fact that no longer holds is withdrawn by giving them all again.
    if len(changed) < len(new) or any(name not in parts for name in held):
        changed += [section.render() for section in sections if section.title == FACTS]
    return "\n\n".join([journal_messages.RESUMED, *changed]) if changed else ""
