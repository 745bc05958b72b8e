"""status."""

from __future__ import annotations

import shutil
import unicodedata

import click

from memory_harness import text
from memory_harness.cli import shell
from memory_harness.state.formats import Verification
from memory_harness.views.status import Gauge, Status, gather

_LABEL_WIDTH = 12
_BAR_WIDTH = 20


def _width(content: str) -> int:
    """In terminal columns: a Chinese character takes two."""
    visible = (c for c in content if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def _wrap(content: str, columns: int) -> list[str]:
    lines = [""]
    for character in content:
        if _width(lines[-1] + character) > columns:
            kept, space, rest = lines[-1].rpartition(" ")
            if space and _width(rest) < columns // 2:
                lines[-1:] = [kept, rest]
            else:
                lines.append("")
        lines[-1] = (lines[-1] + character).lstrip()
    return lines


def _gauge(gauge: Gauge) -> str:
    cells = [
        "#" if n * gauge.window < gauge.tokens * _BAR_WIDTH else "." for n in range(_BAR_WIDTH)
    ]
    cells.insert(gauge.threshold * _BAR_WIDTH // gauge.window, "|")
    return (
        f"[{''.join(cells)}] {'about ' * gauge.estimated}{gauge.tokens * 100 // gauge.window}% "
        f"of {gauge.window:,}; threshold {gauge.threshold:,}"
    )


def _verified(run: Verification | None) -> tuple[str, str, str | None]:
    if run is None:
        return "Verified", "never", None
    result = f"failed (exit {run.exit_code})" if run.exit_code else "passed"
    since = "; code has changed since" if run.code_changed else ""
    colour = "red" if run.exit_code else "yellow" if run.code_changed else "green"
    return "Verified", f"`{run.command}` {result} at {run.time}{since}", colour


def _rows(state: Status) -> list[tuple[str, str, str | None]]:
    sealed = state.checkpoint.age if state.checkpoint else "none yet"
    if state.stale:
        sealed += f"; stale: {text.path_list(state.stale, 5)}"
    over = state.gauge and state.gauge.tokens >= state.gauge.threshold
    live = ", ".join(f"{session.host} {session.id[:8]}" for session in state.sessions)
    gate = f"would {'pass' if state.stop.passes else 'be refused'}: {state.stop.reason}"
    return [
        ("Goal", state.goal or "not written down", None),
        ("Next step", state.next or "not written down", None),
        *([("Blockers", state.blockers, None)] if state.blockers else []),
        (
            "Context",
            _gauge(state.gauge) if state.gauge else "no session yet",
            (over and "yellow") or None,
        ),
        ("Checkpoint", sealed, "yellow" if state.stale else None),
        ("Dirty", text.path_list(state.dirty, 8) or "nothing", None),
        _verified(state.verification),
        ("Sessions", live or "none live", None),
        ("Stop", gate, "green" if state.stop.passes else "red"),
        *(("Problem", problem, "red") for problem in state.problems),
    ]


def render(state: Status) -> str:
    columns = max(shutil.get_terminal_size((100, 24)).columns - _LABEL_WIDTH, 20)
    lines = []
    for label, value, colour in _rows(state):
        for number, line in enumerate(_wrap(text.clip(shell.safe(value), 300), columns)):
            margin = shell.styled(f"{'' if number else label:{_LABEL_WIDTH}}", bold=True)
            lines.append(margin + shell.styled(line, fg=colour))
    return "\n".join(lines)


@click.command()
@shell.json_option
def status(as_json: bool) -> None:
    """Show the goal, the next step, the gauge, and whether a stop would pass now.

    \b
    Example:
      memory-harness status --json
    """
    state = gather(shell.current_project())
    if as_json:
        shell.say_json(state.model_dump())
    else:
        click.echo(render(state))
