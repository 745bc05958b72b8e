"""Where Claude Code compacts. No hook payload says, so it is worked out as the client does it."""

from __future__ import annotations

import os

from memory_harness.events import Window
from memory_harness.hosts import flags
from memory_harness.hosts.common import read_settings
from memory_harness.system import files, platform
from memory_harness.text.fastjson import count, table

# The client keeps room for the summary. Both margins count back from what that leaves.
SUMMARY_RESERVE = 20_000
TRIGGER_MARGIN = 13_000
HARD_STOP_MARGIN = 3_000
SMALLEST_CHOICE = 100_000

# A model's own window, and the window by which it compacts. 0 means only after an API error.
_MODELS = {
    **dict.fromkeys(
        ("opus-5-6", "opus-5-5", "sonnet-5-6", "haiku-5-5", "fable-5-2", "opus-4-7", "opus-4-8"),
        (1_000_000, 400_000),
    ),
    **dict.fromkeys(("sonnet-4-6", "opus-4-6"), (200_000, 200_000)),
    **dict.fromkeys(("sonnet-4-5", "haiku-4-5"), (200_000, 0)),
}
TRUE_WORDS = ("1", "true", "yes", "on")
MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def user_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or platform.expand("~/.claude")


def managed_files() -> list[str]:
    """An administrator's settings, strongest first."""
    found = []
    for folder in MANAGED_FOLDERS:
        names = reversed(files.names(f"{folder}/managed-settings.d"))
        found += [f"{folder}/managed-settings.d/{name}" for name in names if name.endswith(".json")]
        found.append(f"{folder}/managed-settings.json")
    return found


def settings_paths(root: str) -> dict[str, str]:
    """By scope, strongest first."""
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or root
    return {
        "local": f"{folder}/.claude/settings.local.json",
        "project": f"{folder}/.claude/settings.json",
        "user": f"{user_folder()}/settings.json",
    }


def _number(words: str) -> int:
    """A number as the client reads it: 250000, 250_000, 2.5e5 or 250k. 0 if it is none."""
    words = words.lower()
    unit = {"k": 1_000, "m": 1_000_000}.get(words[-1:], 1)
    try:
        value = float(words[:-1] if unit > 1 else words) * unit
    except ValueError:
        return 0
    return int(value) if 0 < value < 1e9 else 0


def _flag(name: str) -> str:
    """Its value on the command line of the client that runs this process."""
    words = flags.arguments_of(_number(os.environ.get("CLAUDE_PID", "")))
    value = ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.partition("=")[0] == name:
            value = word.partition("=")[2] or following
    return value


def _short_of(size: int, margin: int) -> int:
    """A small local model's window can be less than the margin."""
    return max(size - margin, size // 3)


class Settings:
    """The client's environment and settings files, strongest first."""

    def __init__(self, root: str) -> None:
        paths = settings_paths(root).values()
        self.files = [(path.removeprefix(root + "/"), read_settings(path)) for path in paths]

    def variable(self, name: str) -> str:
        # Hooks inherit the settings' `env`; a command typed in a terminal has to look it up.
        values = [os.environ.get(name), *(table(s.get("env")).get(name) for _, s in self.files)]
        return next((str(value).strip() for value in values if value), "")

    def number(self, name: str) -> int:
        return _number(self.variable(name))

    def is_on(self, name: str) -> bool:
        return self.variable(name).lower() in TRUE_WORDS

    def compaction_is_off(self) -> bool:
        if self.is_on("DISABLE_AUTO_COMPACT") or self.is_on("DISABLE_COMPACT"):
            return True
        for _, settings in self.files:
            if "autoCompactEnabled" in settings:
                return not settings["autoCompactEnabled"]
        return False

    def chosen_window(self) -> tuple[int, str]:
        if size := self.number("CLAUDE_CODE_AUTO_COMPACT_WINDOW"):
            return size, "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
        if flag := _flag("--autocompact"):
            size = _number(flag)  # This is 0 for "auto".
            if size <= 1_000:  # A small number counts thousands.
                size *= 1_000
            return size, "--autocompact"
        for path, settings in self.files:
            if size := count(settings.get("autoCompactWindow")):
                return size, f"autoCompactWindow in {path}"
        return 0, ""


def _unreported_window(model: str, known: tuple[int, int] | None, settings: Settings) -> int:
    if settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT"):
        return 200_000
    if "[1m]" in model:
        return 1_000_000
    return known[0] if known else 200_000


def window(model: str, model_window: int, root: str) -> Window:
    settings = Settings(root)
    known = next((sizes for name, sizes in _MODELS.items() if name in model), None)
    if not model_window:
        if "opus-5-5" in model:
            known = (1_000_000, 1_000_000)  # On the clients that report no window, as 2.1.328.
        model_window = _unreported_window(model, known, settings)
    output = settings.number("CLAUDE_CODE_MAX_OUTPUT_TOKENS")
    reserve = min(output or SUMMARY_RESERVE, SUMMARY_RESERVE)
    hard_stop = _short_of(model_window, reserve + HARD_STOP_MARGIN)

    chosen, source = settings.chosen_window()
    if settings.compaction_is_off():
        result = Window(model_window, hard_stop, "the model's window; automatic compaction is off")
        result.configured = True
        return result
    if chosen:
        size = min(max(chosen, SMALLEST_CHOICE), model_window)
    elif known is None:
        # The client may know a model that this table does not, so assume the earlier point.
        size = min(model_window, 400_000) if "claude" in model else model_window
        source = f"assumed for {model or 'a model not yet seen'}"
    elif known[1] and model_window <= known[0]:
        size = min(known[1], model_window)
        source = f"the table of models, for {model}"
    else:
        source = f"the window of {model}, which compacts only after an API error"
        return Window(model_window, model_window, source)

    result = Window(size, _short_of(size, reserve + TRIGGER_MARGIN), source)
    result.configured = bool(chosen)
    percent = settings.number("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")
    if 0 < percent <= 100:
        # Without a chosen window the percentage is of the model's, so it can compact later.
        size = size if chosen else model_window
        share = _short_of(size, reserve) * percent // 100
        trigger = min(share, _short_of(size, reserve + TRIGGER_MARGIN))
        result = Window(size, trigger, f"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE={percent}")
        result.configured = True
    if known:
        result.hard_stop = hard_stop
    return result
