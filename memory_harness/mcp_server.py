"""The memory as MCP tools, for an agent with neither hooks nor a shell.

Each docstring and description is read by the model.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations
from pydantic import Field

from memory_harness import __version__
from memory_harness.actions import checkpoint as checkpointing
from memory_harness.actions import rules as rule_actions
from memory_harness.actions.recall import best_hits
from memory_harness.bundle import bundle
from memory_harness.errors import Fault
from memory_harness.memory import backup, lessons
from memory_harness.memory.decisions import edit as decision_edit
from memory_harness.messages import bundle_messages, recall_messages, tool_messages
from memory_harness.project.project import Project
from memory_harness.recall.ranking import Scope
from memory_harness.rules.rule import OPTIONS
from memory_harness.text import dates, display, redact

Texts = tuple[str, ...]
Keywords = Annotated[Texts, Field(description="Other words that someone would search by.")]
_SINCE = "Only from then on: 2026-03-01, yesterday or 7d. What has no date is left out."


def _safe(*lines: str) -> str:
    return display.printable(redact.redact("\n".join(lines)))


class Tools:
    def __init__(self, open_project: Callable[[], Project]) -> None:
        self._open = open_project
        self._one_at_a_time = threading.Lock()  # The SDK gives each call a thread.

    @contextlib.contextmanager
    def _project(self) -> Iterator[Project]:
        """Opened anew for each call: the branch and the settings change while a server runs."""
        with self._one_at_a_time:
            try:
                project = self._open()
                yield project
                backup.refresh(project)
            except (Fault, OSError) as fault:
                raise ToolError(_safe(tool_messages.for_tools(str(fault)))) from None

    def boot(self) -> str:
        """The project's goal, next step, rules and decisions. Call it before any other work."""
        with self._project() as project:
            return _safe(bundle.preview(project, for_tools=True).text)

    def recall(
        self,
        query: str,
        most: Annotated[int, Field(ge=1, le=50)] = 5,
        since: Annotated[str, Field(description=_SINCE)] = "",
        mine: Annotated[bool, Field(description="Only the user's own words.")] = False,
    ) -> str:
        """Search rules, decisions, the user's words and history, before a choice or for a why."""
        try:
            scope = Scope(dates.moment(since) if since else 0.0, mine)
        except ValueError as error:
            raise ToolError(_safe(str(error))) from None
        with self._project() as project:
            warnings: list[str] = []
            (hits,) = best_hits(project, [query], most, scope, warnings.append)
            if not hits:
                return _safe(*warnings, recall_messages.NOTHING_MATCHES)
            results = [f"{hit.place}\n{hit.text}\n" for hit in hits]
            return _safe(*warnings, *results)

    def checkpoint(
        self,
        done: Texts = (),
        next: str | None = None,
        goal: str | None = None,
        constraints: Texts = (),
        blockers: Annotated[Texts, Field(description='["none"] clears them.')] = (),
        rules: Annotated[Texts, Field(description="The user's instructions that last.")] = (),
        finished: Annotated[bool, Field(description="In place of next: the goal is met.")] = False,
    ) -> str:
        """Update the progress file. The goal and next step are replaced, the lists added to."""
        with self._project() as project:
            texts = (goal, done, constraints, blockers, next)
            changes = checkpointing.by_section(*texts, finished=finished)
            lines = checkpointing.for_tool(project, changes, rules)
            return _safe(*map(tool_messages.for_tools, lines))

    def decide(
        self,
        title: str,
        why: str,
        rejected: Annotated[Texts, Field(min_length=1, description='Each as "OPTION: why not".')],
        constraints: Texts = (),
        keywords: Keywords = (),
        supersedes: Annotated[str | None, Field(description="A decision's id or title.")] = None,
        pin: bool = False,
    ) -> str:
        """Record a choice with what it rejected, so that no later session reopens it."""
        fields = decision_edit.fields_of(why, rejected, constraints, keywords, pin=pin)
        with self._project() as project:
            decision_id, place = decision_edit.decide(project, title, fields, supersedes)
            return _safe(tool_messages.decision_recorded(decision_id, place))

    def remember(
        self, kind: Literal["lesson", "preference"], text: str, keywords: Keywords = ()
    ) -> str:
        """Record a lesson that was learned, or a preference of the user's, for this project."""
        with self._project() as project:
            return _safe(lessons.remember(project, kind, text, keywords))

    def rule_add(
        self,
        text: str,
        why: str = "",
        command: Annotated[Texts, Field(description='Such as "git commit --amend".')] = (),
        tool: Annotated[Texts, Field(description="Such as mcp__tracker__create_issue.")] = (),
        edit: Annotated[Texts, Field(description="Globs of paths that are edited.")] = (),
        commit: Annotated[Texts, Field(description="Globs of paths that are committed.")] = (),
        branch: Annotated[Texts, Field(description="Branches committed or pushed on.")] = (),
        require: Annotated[Texts, Field(description="Commands that must have passed.")] = (),
        then: Literal["remind", "ask", "deny"] | None = None,
        replaces: Annotated[str, Field(description="The id of a rule to drop.")] = "",
        local: Annotated[bool, Field(description="For this clone only, out of git.")] = False,
        user: Annotated[bool, Field(description="For all the user's projects.")] = False,
    ) -> str:
        """Record an instruction of the user's that lasts. Agents with hooks obey its triggers."""
        triggers = dict(zip(OPTIONS, (command, tool, edit, commit, branch, require), strict=True))
        with self._project() as project:
            place = rule_actions.place_of(local=local, user=user)
            rule = rule_actions.new_rule(text, why, triggers, then or "")
            rule_actions.anchor_paths(project, rule, project.root)
            return _safe(*rule_actions.add(project, rule, place=place, replaces=replaces))

    def rule_list(self) -> str:
        """Every rule in force, with its id, its place and its triggers."""
        with self._project() as project:
            warnings = map(tool_messages.for_tools, rule_actions.warnings(project))
            return _safe(*rule_actions.listed(project), *warnings)

    def rule_drop(self, id: str) -> str:
        """Take out a rule that the user has withdrawn."""
        with self._project() as project:
            return _safe(*rule_actions.drop(project, id))


class _Server(MCPServer):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """The SDK would drop a misnamed argument, and what was said in it, without a word."""
        for tool in await self.list_tools():
            known = list(tool.input_schema["properties"])
            unknown = [argument for argument in arguments if argument not in known]
            if tool.name == name and unknown:
                raise ToolError(_safe(tool_messages.unknown_argument(name, unknown[0], known)))
        return await super().call_tool(name, arguments, context)


def serve(open_project: Callable[[], Project]) -> None:
    server = _Server(
        "memory-harness",
        instructions=bundle_messages.TOOLS,
        version=__version__,
        log_level="WARNING",
    )
    tools = Tools(open_project)
    reading = (tools.boot, tools.recall, tools.rule_list)
    adding = (tools.remember,)
    # A checkpoint replaces the goal, `supersedes` ends a decision, and `replaces` drops a rule.
    replacing = (tools.checkpoint, tools.decide, tools.rule_add, tools.rule_drop)
    for tool in (*reading, *adding, *replacing):
        hints = ToolAnnotations(read_only_hint=tool in reading, destructive_hint=tool in replacing)
        server.add_tool(tool, annotations=hints, structured_output=False)
    server.run("stdio")
