"""What hosts and the lifecycle say to each other. No host's own names appear here."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, Literal

    CallKind = Literal["edit", "shell", "external", "read", "wait", "other"]
    # Takes a name, some files and a function that reads them. Returns its result, or a kept one.
    Cache = Callable[[str, list[str], Callable[[], Any]], Any]

MAX_PAYLOAD = 32 * 1024 * 1024
# Lines that an adapter puts around what the user pasted, where its host marks that.
PASTE_BEGIN = "[pasted]"
PASTE_END = "[end of paste]"
BUNDLE_NAME = "Memory Harness boot bundle"  # An adapter finds it in a transcript by this.


class Call:
    """One use of a tool. An external tool, like a shell, may change any file."""

    def __init__(self, kind: CallKind, call_id: str = "") -> None:
        self.kind = kind
        self.id = call_id
        self.tools: list[str] = []  # The host's name for the tool, and then other spellings.
        self.paths: list[str] = []
        self.command = ""
        self.folder = ""  # Where the command runs, if the call itself says so.
        self.added = ""
        self.removed = ""
        self.request = ""  # The tool's name and input, by which identical calls are known.
        self.result = ""
        self.failed = False
        self.ran = True  # False if it was denied or rejected, or goes on in the background.
        self.in_background = False
        self.exit_code: int | None = None  # None if the host does not show it.


class JournalItem:
    """A part of the conversation, for the journal. Its `Entry` says what each kind means."""

    def __init__(self, kind: str, text: str, about: str = "") -> None:
        self.kind = kind
        self.text = text
        self.about = about


class Event:
    def __init__(self, host: Host, kind: str, session: str, cwd: str) -> None:
        self.host = host
        self.kind = kind  # The name of the executable in hooks/.
        self.session = session
        self.cwd = cwd
        self.launch_folder = ""
        self.transcript = ""
        # At a start this is startup, resume, clear, fork or compact. Before a compaction it is
        # manual, auto or overflow. At the end of a session it is the reason.
        self.source = ""
        self.bundle_lost = False  # A resume or a rewind has left the conversation without it.
        self.contexts_left: list[str] | None = None  # Of hooks, if some may just have been dropped.
        self.updates_lost = False  # A rewind may have taken an update to the bundle along.
        self.bundle_held: dict[str, str] = {}  # The `Reply`'s, if the host keeps them with it.
        self.prompt = ""
        self.human = True  # The prompt begins a turn of its own, and does not continue the last.
        self.for_journal: list[JournalItem] = []
        self.turn_id = ""
        self.opened_by = ""  # At a stop, the prompt that the user sent, if the host gives it.
        self.scheduled: list[str] | None = None  # Prompts that the host will send by itself.
        self.calls: list[Call] = []
        # Command lines that the user or the host's permissions refused since the last event.
        # It is complete once `Host.measure` has run. At a prompt, they are of the turn before.
        self.declined: list[str] = []
        self.message = ""
        self.subagent = False
        self.subagent_id = ""
        self.planning: bool | None = False  # None means the same as at the last event.
        self.background_agent = False
        self.model = ""
        self.model_window = 0
        self.tokens = 0
        self.percent = 0  # The share of the compaction window in use, by the host's own count.
        self.pid = 0
        self.client_version = ""  # At a start, the version of the running client, if it tells.
        self.closes_unseen = False  # The user can leave the session, and its process goes on.
        self.dialect = ""  # This is set when another program is running this host's hooks.
        self.forked_from = ""  # What the payload says of a parent. Ask `Host.parent_of`.
        self.route = ""  # "plugin" or "settings", where both of those may fire this hook.
        self.payload = b""
        self.unsaved = False  # What the payload says of saving. Ask `Host.saves_session`.
        self.usage = Usage()

    @property
    def to_write(self) -> list[str]:
        """The paths that its file tools are given."""
        return [path for call in self.calls if call.kind == "edit" for path in call.paths]

    @property
    def written(self) -> list[str]:
        edits = [call for call in self.calls if call.kind == "edit" and not call.failed]
        return [path for call in edits for path in call.paths]


class Finding:
    """What a guard has found. It is said once for each `about`; with no words it is only noted."""

    def __init__(self, guard: str, about: str, words: str = "", *, notice: str = "") -> None:
        self.guard = guard
        self.about = about
        self.words = words  # For the model.
        self.notice = notice  # For the user.


class Reply:
    """All that comes of an event: what is said, what is to be logged, and what went wrong."""

    def __init__(self) -> None:
        self.context: list[str] = []  # For the model.
        self.notices: list[str] = []  # For the user.
        self.bundle_held: dict[str, str] = {}  # A digest of each part that the model now holds.
        self.refusal = ""
        self.question = ""  # The user is to allow or deny the call.
        self.counted = True  # The refusal stands only if its counter was saved.
        self.rows: list[tuple[str, str]] = []
        self.faults: list[str] = []

    def tell_model(self, *words: str) -> None:
        self.context += words

    def open_with_bundle(self, words: str, digests: dict[str, str]) -> None:
        self.context.insert(0, words)
        self.bundle_held = digests

    def tell_user(self, *words: str) -> None:
        self.notices += words

    def refuse(self, words: str, *, counted: bool = True) -> None:
        self.refusal = words
        self.counted = counted

    def ask(self, words: str) -> None:
        self.question = words

    def log(self, verdict: str, reason: str = "") -> None:
        self.rows.append((verdict, reason))

    def fault(self, *problems: str) -> None:
        self.faults += problems

    def report(self, findings: list[Finding]) -> None:
        """Log the findings, and give the user their part of them."""
        for finding in findings:
            if finding.words or finding.notice:
                self.log(f"guard:{finding.guard}", finding.about)
            if finding.notice:
                self.tell_user(finding.notice)

    def point_out(self, findings: list[Finding]) -> None:
        self.report(findings)
        self.context += [finding.words for finding in findings if finding.words]

    def keep_uncounted(self, *, context: bool) -> None:
        """Nothing could be saved, so only what needs no counter to bound it still stands."""
        if self.counted:
            self.refusal = ""
        if not context:
            self.context = []
            self.notices = []

    def reword(self, safe: Callable[[str], str]) -> None:
        if self.context:
            self.context = [safe("\n\n".join(self.context))]
        self.notices = [safe(notice) for notice in self.notices]
        self.refusal = safe(self.refusal)
        self.question = safe(self.question)


class Bookmark:
    """How far a session's transcript has been read."""

    def __init__(
        self, transcript: str, position: int, awaited: list[str], *, after_prompt: bool = False
    ) -> None:
        self.transcript = transcript
        self.position = position
        self.until: int | None = None  # Where the next event will begin, once that is settled.
        self.awaited = awaited  # The last step's calls, if their row has yet to be seen.
        self.after_prompt = after_prompt  # The last event put its prompt in the journal.


class Usage:
    """The newest count of the context in use that a host has given."""

    def __init__(self) -> None:
        self.tokens: int | None = None  # None if there is no new count, 0 if the API reports none.
        self.calls: list[str] = []
        self.model = ""
        self.model_window = 0
        self.compacted = False
        self.position = 0  # Where the next reading may stop looking back.


class Window:
    """Where a host compacts, in tokens."""

    def __init__(self, size: int, trigger: int, source: str) -> None:
        self.size = size
        self.trigger = trigger
        self.source = source
        self.configured = False
        # Below this, the host survives a refused compaction. It is 0 if no such count is known.
        self.hard_stop = 0


class Host:
    """An agent program, as the lifecycle sees it. An adapter overrides what its host can do."""

    name: str
    # The most context that one reply can carry, as measured by `size`. For a host that sets no
    # limit, this leaves room for a bundle, the journal and what is recalled.
    limit = 20_000
    # The bytes of a command's output that are sure to reach the model whole.
    output_limit = 10_000
    session_variable: str  # The variable in which the agent's shell finds its session id.
    shell_variable = ""  # If the shell may lack the id, this variable shows whose shell it is.

    # Context given at session start arrives. If not, the bundle waits for the first prompt.
    bundle_at_start = True
    # An event follows each compaction. If not, `measure` has to notice one.
    announces_compaction = True
    # A manual compaction can be refused. `Window.hard_stop` governs an automatic one.
    blocks_compaction = False
    # A denied call still makes a step, and an interrupted one makes an event.
    reports_every_call = False
    # A call can be put to the user to allow or deny.
    asks_user = False
    # A plan that has a file of its own survives a compaction.
    keeps_plan = False
    # A second hook, with a limit of its own, runs at the start of a session.
    has_journal_hook = False
    # A new session can begin in a process that never says that its earlier one is over.
    leaves_sessions_open = False

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        """None if the hook has nothing to do."""
        raise NotImplementedError

    def reply(self, event: Event, reply: Reply) -> str:
        raise NotImplementedError

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        raise NotImplementedError

    def shows_notices(self, event: Event) -> bool:
        return event.kind not in ("pre-compact", "session-end")

    def size(self, content: str) -> int:
        return len(content)

    def usage(self, transcript: str, position: int) -> Usage:
        return Usage()

    def measure(self, event: Event, bookmark: Bookmark) -> None:
        """Put on the event what is newly known of the context in use, and what no hook heard."""

    def caps_turns(self, event: Event) -> bool:
        """Whether this run fails past a number of requests, so that it has none to spare."""
        return False

    def offer_command(self, folder: str) -> bool:
        """Add the folder to the PATH of the agent's shell. False if the host has no way to."""
        return False

    def session_of_shell(self, variables: Mapping[str, str]) -> str:
        """The id of the session whose agent has a shell with these variables, if they show it."""
        return variables.get(self.session_variable, "")

    def commit_denial(self, root: str, pid: int) -> str:
        """A phrase that names the rule by which the host refuses every `git commit`, if it does.

        `pid` is the client's process, or 0 if that is unknown.
        """
        return ""

    def parent_of(self, event: Event) -> str:
        """The session that this one was forked from, if it was and the host shows that by now."""
        return ""

    def left_behind(self, event: Event, parent_transcript: str) -> list[JournalItem] | None:
        """The parent's prompts that this fork lacks, as "rewound". None until that shows."""
        return []

    def copied_contexts(self, event: Event, parent_transcript: str) -> list[str]:
        """What hooks told the parent, oldest first, as far as this fork is known to hold it."""
        return []

    def shows_rewinds_late(self, transcript: str) -> bool:
        """Whether a rewind just before a manual compaction would show only once that is over."""
        return False

    def never_sent(self, transcript: str, requests: list[JournalItem]) -> list[JournalItem]:
        """Those of the requests that never reached the model. Each has its turn's id as `about`."""
        return []

    def can_ask(self, event: Event) -> bool:
        """Whether this event's call can be put to the user."""
        return self.asks_user

    def hid_failure(self, event: Event, call: Call) -> bool:
        """Whether a command that seems to have passed did not. It may wait for the transcript."""
        return False

    def asked_at(self, transcript: str, call_id: str, since: float) -> float:
        """When the model asked for the call, which cannot have begun sooner. 0 if unknown."""
        return 0.0

    def saves_session(self, event: Event) -> bool:
        """False if the user has told the host to keep this conversation off the disk."""
        return not event.unsaved
