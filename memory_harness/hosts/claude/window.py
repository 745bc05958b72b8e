"""Where Claude Code compacts. No hook payload says, so it is worked out as the client does it."""

from __future__ import annotations

import os

from memory_harness.events import Window
from memory_harness.hosts.common import read_settings
from memory_harness.system import platform
from memory_harness.text.fastjson import count, table

TRIGGER_MARGIN = 33_000
HARD_STOP_MARGIN = 23_000
SUMMARY_RESERVE = 20_000
SMALLEST_WINDOW = 100_000

# A model's own window, and the one it compacts at ahead of an API error (0: it does not).
_MODELS = {
    **dict.fromkeys(
        ("opus-5-6", "sonnet-5-6", "haiku-5-5", "fable-5-2", "opus-4-7", "opus-4-8"),
        (1_000_000, 400_000),
    ),
    **dict.fromkeys(("sonnet-4-6", "opus-4-6"), (200_000, 200_000)),
    **dict.fromkeys(("sonnet-4-5", "haiku-4-5"), (200_000, 0)),
}


def user_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or platform.expand("~/.claude")


class Settings:
    """The client's environment and settings files, strongest first."""

    def __init__(self, root: str) -> None:
        folder = os.environ.get("CLAUDE_PROJECT_DIR") or root
        paths = (
            f"{folder}/.claude/settings.local.json",
            f"{folder}/.claude/settings.json",
            f"{user_folder()}/settings.json",
        )
        self.files = [(path.removeprefix(root + "/"), read_settings(path)) for path in paths]

    def variable(self, name: str) -> str:
        # Hooks inherit the settings' `env`; a command typed in a terminal has to look it up.
        values = [os.environ.get(name), *(table(s.get("env")).get(name) for _, s in self.files)]
        return next((str(value).strip() for value in values if value), "")

    def number(self, name: str) -> int:
        value = self.variable(name)
        return int(value) if value.isdecimal() and len(value) < 10 else 0

    def is_on(self, name: str) -> bool:
        return self.variable(name).lower() in ("1", "true", "yes", "on")

    def compaction_is_off(self) -> bool:
        choice = next(
            (s["autoCompactEnabled"] for _, s in self.files if "autoCompactEnabled" in s), 1
        )
        return not choice or self.is_on("DISABLE_AUTO_COMPACT") or self.is_on("DISABLE_COMPACT")

    def chosen_window(self) -> tuple[int, str]:
        if size := self.number("CLAUDE_CODE_AUTO_COMPACT_WINDOW"):
            return size, "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
        for path, settings in self.files:
            if size := count(settings.get("autoCompactWindow")):
                return size, f"autoCompactWindow in {path}"
        return 0, ""


def window(model: str, model_window: int, root: str) -> Window:
    settings = Settings(root)
    known = next((sizes for name, sizes in _MODELS.items() if name in model), None)
    if model_window < SMALLEST_WINDOW:
        model_window = 1_000_000 if "[1m]" in model else known[0] if known else 200_000
        if settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT"):
            model_window = 200_000
    hard_stop = model_window - HARD_STOP_MARGIN

    chosen, source = settings.chosen_window()
    if settings.compaction_is_off():
        result = Window(model_window, hard_stop, "the model's window; automatic compaction is off")
        result.configured = True
        return result
    if chosen:
        size = min(max(chosen, SMALLEST_WINDOW), model_window)
    elif known is None:
        # The client may know a model that this table does not, so assume the earlier point.
        size = min(model_window, 400_000) if "claude" in model else model_window
        source = f"assumed for {model or 'a model not yet seen'}"
    elif known[1] and model_window <= known[0]:
        size, source = min(known[1], model_window), f"the table of models, for {model}"
    else:
        source = f"the window of {model}, which compacts only after an API error"
        return Window(model_window, model_window, source)

    result = Window(size, size - TRIGGER_MARGIN, source)
    result.configured = bool(chosen)
    percent = settings.number("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")
    if 0 < percent <= 100:
        # Without a chosen window the percentage is of the model's, so it can compact later.
        size = size if chosen else model_window
        trigger = min((size - SUMMARY_RESERVE) * percent // 100, size - TRIGGER_MARGIN)
        result = Window(size, trigger, f"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE={percent}")
        result.configured = True
    if known:
        result.hard_stop = hard_stop
    return result
