"""What config.toml may hold. Hooks import this only when the file has changed."""

from __future__ import annotations

import difflib
import json
import posixpath
import tomllib
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo


def _inside_project(value: str) -> str:
    path = posixpath.normpath(value.replace("\\", "/"))
    parts = path.split("/")
    if parts[0] in ("", ".", "..", "~") or ".git" in parts or not path.isprintable():
        raise ValueError("a relative path inside the project")
    return path


def _empty_or_inside_project(value: str) -> str:
    return _inside_project(value) if value else ""


def _window(value: int) -> int:
    if value and not 20_000 <= value <= 100_000_000:
        raise ValueError("0, or from 20000 to 100000000")
    return value


ProjectPath = Annotated[str, AfterValidator(_inside_project)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class Paths(Table):
    progress: ProjectPath = "PROGRESS.md"
    """Goal, state, blockers and next step."""
    decisions: ProjectPath = "DECISIONS.md"
    """Decisions, with what they rejected."""
    decision_records: Annotated[str, AfterValidator(_empty_or_inside_project)] = ""
    """A folder of Nygard or MADR records. They are read too, and `decide` writes the next one."""
    lessons: ProjectPath = ".agent-memory/lessons.md"
    """Lessons learned."""
    preferences: ProjectPath = ".agent-memory/preferences.md"
    """This project's preferences."""
    tasks: ProjectPath = ".agent-memory/tasks.json"
    """Tasks and their acceptance criteria."""
    requirements: ProjectPath = "REQUIREMENTS.md"
    """What the user asked for, if the project has such a file."""
    features: ProjectPath = ".agent/feature_list.json"
    """A feature list whose entries count as tasks, if the project has one."""


class Memory(Table):
    per_branch: bool = False
    """Off the default branch, write under .agent-memory/branches/, so that a forge can merge."""
    default_branch: str = ""
    """The branch that keeps the main files. Empty: the remote's HEAD, or main, master or trunk."""


class Bundle(Table):
    include: list[ProjectPath] = []
    """More memory files to put in the bundle, after the boot files."""
    requests: bool = True
    """Keep the journal: the user's words, plans, todos and last answers."""


class Gauge(Table):
    window: Annotated[int, AfterValidator(_window)] = 0
    """The window, in tokens, at which the host compacts. 0 works it out."""
    percent: int = Field(default=60, ge=10, le=95)
    """Ask for a checkpoint at this percentage of the window."""


class Checkpoint(Table):
    grace_steps: int = Field(default=3, ge=1, le=50)
    """Steps that a stale session may take after the request before its edits are paused."""
    pause_steps: int = Field(default=3, ge=0, le=10)
    """The most steps in a cycle whose edits are denied. 0 turns the pause off."""


class Compact(Table):
    block_manual: bool = True
    """Block the first manual compaction of a stale session."""
    max_deferrals: int = Field(default=4, ge=0, le=10)
    """The most times in a cycle that automatic compaction is deferred. 0 never defers."""


class Stop(Table):
    dirty: Literal["session", "strict", "off"] = "session"
    """Which uncommitted changes refuse a stop: this session's, any, or none."""
    stale: bool = True
    """Refuse a stop while the session has done work since its last checkpoint."""
    max_refusals: int = Field(default=3, ge=0, le=8)
    """The most refusals for one user prompt. 0 turns the stop gate off."""


class Recall(Table):
    entries: int = Field(default=5, ge=0, le=5)
    """The most entries offered unasked at a prompt; at most 2 for an edited file. 0 offers none."""
    semantic: bool = False
    """Add embeddings to `recall`. Needs the `semantic` extra; hooks never use it."""
    model: str = "Xenova/all-MiniLM-L6-v2"
    """A Hugging Face model, or a folder, with tokenizer.json and onnx/model.onnx."""


class Verify(Table):
    command: str = ""
    """The shell command that checks the project. It runs only after `memory-harness trust`."""
    timeout: int = Field(default=900, ge=1, le=86_400)
    """Seconds after which a check is ended, with all its processes."""
    at_start: bool = False
    """Run the trusted command when a session starts, for at most 100 seconds."""
    before_stop: bool = False
    """After work, refuse a stop until the trusted command has passed on the present code."""


class Guards(Table):
    frozen: bool = True
    """Enforce the paths in boot/90-freeze.md."""
    protected: bool = True
    """Ask before an edit of the rules, boot files or settings; report other changes to them."""
    claims: bool = True
    """Refuse a stop, once, that says tests pass when no run supports it."""
    reversal: bool = True
    """Recall the decision when an edit or install brings in an option that it rejected."""
    loops: bool = True
    """Point out a third identical call with the same result."""
    undo: bool = False
    """Point out a file that is edited back to a state from before the last compaction."""
    paths: bool = True
    """Offer real paths for a missing one, and mark remembered paths that are gone."""
    removals: bool = True
    """Name, at a stop, a removed definition that is still imported or called."""
    drift: bool = True
    """Repeat the goal and criteria with each request, and show the user a rewritten goal."""
    misplaced: bool = True
    """Point out an edit of a main memory file where the branch or private memory has its own."""
    secrets: bool = True
    """Flag a secret in a memory file before it is committed."""


class Config(Table):
    """Settings for Memory Harness, in .agent-memory/config.toml."""

    version: Literal[1] = 1
    """The format of this file."""
    paths: Paths = Paths()
    memory: Memory = Memory()
    bundle: Bundle = Bundle()
    gauge: Gauge = Gauge()
    checkpoint: Checkpoint = Checkpoint()
    compact: Compact = Compact()
    stop: Stop = Stop()
    recall: Recall = Recall()
    verify: Verify = Verify()
    guards: Guards = Guards()


def fields() -> Iterator[tuple[str, FieldInfo]]:
    """Every setting, under its dotted key."""
    for name, field in Config.model_fields.items():
        if isinstance(field.default, Table):
            for key, inner in type(field.default).model_fields.items():
                yield f"{name}.{key}", inner
        else:
            yield name, field


def allowed(field: FieldInfo) -> str:
    """A setting's allowed values, in words."""
    choices = [choice for choice in get_args(field.annotation) if type(choice) in (str, int)]
    if choices:
        return " or ".join(json.dumps(choice) for choice in choices)
    low = [limit.ge for limit in field.metadata if hasattr(limit, "ge")]
    high = [limit.le for limit in field.metadata if hasattr(limit, "le")]
    if low and high:
        return f"a whole number from {low[0]} to {high[0]}"
    words = {bool: "true or false", int: "a whole number", str: "a string"}
    return words.get(type(field.default), "a list of strings")


def unknown(key: str) -> str:
    """What to say of a key that is no setting."""
    known = dict(fields())
    if inside := [name for name in known if name.startswith(f"{key}.")]:
        return f"{key} is a table. Name one of its keys: {', '.join(inside)}."
    tables = [name for name in Config.model_fields if name not in known]
    misplaced = [name for name in known if name.endswith(f".{key.rpartition('.')[2]}")]
    near = misplaced or difflib.get_close_matches(key.lower(), [*known, *tables], 1)
    fix = f"Did you mean {near[0]}?" if near else "`memory-harness config` lists the keys."
    return f"{key} is not a setting. {fix}"


def complaint(error: Any) -> str:
    """One of pydantic's errors, as a sentence for the user."""
    key = ".".join(str(part) for part in error["loc"][:2])
    known = dict(fields())
    if error["type"] == "extra_forbidden":
        return unknown(key)
    if error["type"] == "value_error":
        expected = str(error["ctx"]["error"])
    elif key in known:
        expected = allowed(known[key])
    else:
        expected = "a table of settings"
    return f"{key} is {repr(error['input'])[:60]}, but must be {expected}."


def parse(content: str, name: str) -> tuple[Config, list[str]]:
    """The settings, with the default in place of each wrong value, and what was wrong."""
    try:
        values = tomllib.loads(content)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        return Config(), [f"{name} is not valid TOML: {error}. Correct that line."]
    try:
        return Config.model_validate(values), []
    except ValidationError as invalid:
        errors = invalid.errors()
    for wrong in errors:
        table, *keys = (str(part) for part in wrong["loc"])
        if keys:
            values[table].pop(keys[0], None)
        else:
            values.pop(table, None)
    return Config.model_validate(values), [f"{name}: {complaint(e)}" for e in errors[:10]]
