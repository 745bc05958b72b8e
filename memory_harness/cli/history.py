"""The `history` command."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

import click

from memory_harness import hosts
from memory_harness.cli import console
from memory_harness.past import pages, reading, telling
from memory_harness.past.pages import Place
from memory_harness.past.reading import Past, Source
from memory_harness.project.project import Project
from memory_harness.session import lookup
from memory_harness.text import display

_ROOM_FOR_THE_REST = 500  # The lines that end a page.
_MOST_NOTICES = 3
_LEGEND = 'Lines after ">" are what the user said at the time.'


def _as_place(context: click.Context, option: click.Parameter, text: str | None) -> Place:
    try:
        return Place() if text is None else pages.place(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command()
@console.since_option
@click.option("--words", is_flag=True, help="Print all that you said.")
@click.option(
    "--hosts",
    "with_hosts",
    is_flag=True,
    help="Also read what Claude Code and Codex keep for this project.",
)
# Two flags and not a pair, in which the last would win: a permission rule relies on the refusal.
@click.option("--no-hosts", is_flag=True, help="Refuse --hosts. Put first, it needs no approval.")
@click.option("--from", "start", metavar="PLACE", callback=_as_place, help="Where a page begins.")
@click.option("--all", "unpaged", is_flag=True, help="Print it all at once, and not in pages.")
@console.json_option
def history(
    since: float,
    words: bool,
    with_hosts: bool,
    no_hosts: bool,
    start: Place,
    unpaged: bool,
    as_json: bool,
) -> None:
    """List past sessions by date, branch, first request and outcome, oldest first.

    It reads the journals of all worktrees, and stores nothing. A page of long output ends with
    the command for the next one. JSON comes whole.

    \b
    Example:
      memory-harness history --words --hosts --since 2w
    """
    if with_hosts and no_hosts:
        raise click.UsageError("Give only one of --hosts and --no-hosts.")
    if as_json and start != Place():
        raise click.UsageError("JSON has no pages. Leave out --from, or use --since.")
    project = console.project_at(console.here())
    earliest = display.timestamp(max(since, 0))
    # A later page of words needs no transcript that ended before it.
    needed_from = max(earliest, start.time) if words else earliest
    if with_hosts:
        past = reading.with_hosts(project, needed_from, _with_progress_bar)
    else:
        past = reading.from_journals(project, needed_from)
    if as_json:
        for piece in telling.as_json(past, words=words):
            click.echo(piece, nl=False)
        return

    opening = _opening(past, project, with_hosts=with_hosts) if start == Place() else [_LEGEND]
    room = _output_limit() - _ROOM_FOR_THE_REST - len("\n".join(opening).encode(errors="replace"))
    passages = telling.passages(past, start.time, words=words)
    page = pages.page(passages, start, None if unpaged else room)
    console.say_lines(opening)
    for line in page.lines:
        click.echo(line)  # It is masked already, and has to keep its length.
    if page.following:
        command = [_program(project), "history", "--hosts" if with_hosts else "--no-hosts"]
        if words:
            command.append("--words")
        if since > 0:
            command += ["--since", earliest]  # "7d" would mean another time by then.
        command += ["--from", page.following.as_typed()]
        console.say(f"\nThere is more. For the next page, run:\n{' '.join(command)}")
    elif start != Place():
        console.say("\nThat was the last page.")


def _with_progress_bar(sources: list[Source]) -> Iterator[Source]:
    is_hidden = not (sources and sys.stderr.isatty())
    label = "Reading transcripts"
    with click.progressbar(sources, label=label, file=sys.stderr, hidden=is_hidden) as bar:
        yield from bar


def _output_limit() -> int:
    """One agent may have started another, so the lowest limit counts."""
    known = [hosts.load(name) for name in hosts.NAMES]
    calling = [host for host in known if os.environ.get(host.session_variable)]
    return min(host.output_limit for host in calling or known)


def _program(project: Project) -> str:
    caller = lookup.calling(project.store)
    return caller.command if caller else "memory-harness"


def _opening(past: Past, project: Project, *, with_hosts: bool) -> list[str]:
    number = len(past.sessions)
    if number:
        counted = "1 session" if number == 1 else f"{number:,} sessions"
        lines = [f"{counted}, oldest first. {_LEGEND}"]
    elif with_hosts:
        lines = ["No session was found."]
    else:
        cause = "" if project.config.bundle.requests else " bundle.requests is false."
        lines = [
            f"No session was found in the journals.{cause} "
            "--hosts also reads what Claude Code and Codex keep."
        ]
    lines += [display.clip(notice, 400) for notice in past.notices[:_MOST_NOTICES]]
    if len(past.notices) > _MOST_NOTICES:
        lines.append(f"--json lists {len(past.notices) - _MOST_NOTICES:,} more such notices.")
    return lines
