"""Every kind of file under state/ or beside the journals, with its bound and where it holds text.

Expiry and `forget` both go by this table, so a new file or a new field of text belongs here.
"""

from typing import Literal, NamedTuple

from memory_harness.state import store

# none      digests, numbers, and names of files and branches
# fields    JSON, or JSON Lines, with text under the keys in `fields`
# whole     text throughout
# rebuilt   it quotes other files, and is made again when it is missing
# journal   rows of a conversation
Text = Literal["none", "fields", "whole", "rebuilt", "journal"]

_KB = 1024
_MB = 1024 * _KB
_MONTH = 30 * 86400


class Kind(NamedTuple):
    """A bound of 0 is no bound."""

    pattern: str  # At most one `*`, which stands for anything.
    text: Text
    fields: tuple[str, ...] = ()
    most_files: int = 0  # In one folder. The names sort by age.
    most_seconds: int = 0
    always_kept: int = 0  # So many of the newest never grow too old.
    # Whoever writes the file keeps it within these two.
    most_bytes: int = 0
    most_items: int = 0

    def covers(self, name: str) -> bool:
        prefix, star, suffix = self.pattern.partition("*")
        if not star:
            return name == self.pattern
        return name.startswith(prefix) and name[len(prefix) :].endswith(suffix)

    def excess(self, names: list[str]) -> list[str]:
        """The oldest of one folder's files of this kind, if there are too many."""
        if not self.most_files:
            return []
        return sorted(filter(self.covers, names))[: -self.most_files]


# A session's files are removed together, and never while its client runs.
MOST_SESSIONS = 100
SESSION_SECONDS = _MONTH

_PROGRESS = ("progress", "goal", "next", "blockers", "command")

TEMPORARY = Kind("*.tmp", "rebuilt", most_seconds=3600)  # Left by a writer that was killed.
JOURNAL = Kind("sessions/*.journal.jsonl", "journal", most_bytes=store.JOURNAL_BYTES)
FORGOTTEN = Kind("forgotten.json", "none")  # It has no bound, as a transcript may have none.
NOTES = Kind("sessions/*.notes.jsonl", "none", most_bytes=store.NOTES_BYTES)
FILE_STATES = Kind("sessions/*.states", "none", most_bytes=store.FILE_STATES_BYTES)
SHOWN = Kind("sessions/*.shown.json", "rebuilt")
RULES_HEARD = Kind("sessions/*.rules.json", "rebuilt")
WORK = Kind("sessions/*.work.json", "fields", ("declared",))
SESSION = Kind("sessions/*.json", "fields", ("goal", "reviewed_goal", "held_notices", "no_commit"))
CHECKPOINT = Kind(
    "checkpoints/*-checkpoint.json",
    "fields",
    _PROGRESS,
    most_files=100,
    most_seconds=_MONTH,
    always_kept=10,
)
SNAPSHOT = Kind(
    "checkpoints/*-snapshot.json",
    "fields",
    ("reason", "command"),
    most_files=100,
    most_seconds=_MONTH,
    always_kept=10,
)
LEDGER = Kind("ledger.json", "fields", _PROGRESS)
FOREIGN_LEDGER = Kind("ledger.original.json", "whole")
LOG = Kind("events*.jsonl", "fields", ("reason",), most_bytes=store.LOG_BYTES)
RUN = Kind("runs/*.json", "fields", ("command",), most_files=20)
RUN_LOG = Kind("runs/*.log", "whole", most_files=20, most_bytes=2 * _MB)
TEST_RUN = Kind("test-run.json", "fields", ("command",))
COPIED = Kind("history/copied/*", "whole", most_files=10)  # In a folder for each memory file.
REPLACED = Kind("history/replaced/*", "whole", most_files=50)
LOST_IN_MERGE = Kind("history/merged/*", "whole", most_files=500)
AMENDED = Kind("history/amended/*", "none", most_files=200)  # In a folder for each, too.
ORIGINAL = Kind("originals/*", "whole")  # It may be the only copy of a secret, so it has no bound.
DONE = Kind("done.json", "fields", ("items",), most_items=200)
RULED = Kind("ruled.json", "none", most_items=2_000)  # Beside the journals.
PLACES = Kind("places.json", "fields", ("goal", "next"))
GOALS = Kind("goals.json", "none", most_items=200)  # Beside the journals, too.
LITTER = Kind("litter.json", "none", most_items=1_000)
WRITTEN = Kind("written.log", "none", most_bytes=256 * _KB)
CACHE = Kind("cache/*", "rebuilt", most_seconds=_MONTH)
INDEX = Kind("index.sqlite*", "rebuilt")
REPORT = Kind("report.html", "rebuilt")

# The first that covers a name is its kind.
ALL = (
    TEMPORARY,
    Kind("*.lock", "none"),
    Kind(".git*", "none"),  # What hides the folder from git, and keeps `git clean` out of it.
    JOURNAL,
    FORGOTTEN,
    NOTES,
    FILE_STATES,
    SHOWN,
    RULES_HEARD,
    WORK,
    SESSION,
    CHECKPOINT,
    SNAPSHOT,
    LEDGER,
    FOREIGN_LEDGER,
    LOG,
    RUN,
    RUN_LOG,
    TEST_RUN,
    Kind("required/*.json", "none", most_seconds=_MONTH),
    COPIED,
    REPLACED,
    LOST_IN_MERGE,
    AMENDED,
    ORIGINAL,
    DONE,
    RULED,
    PLACES,
    GOALS,
    LITTER,
    WRITTEN,
    Kind("private.partial/*", "whole"),  # Private memory, while it is being brought back.
    Kind("rules/*", "none"),  # Without git, the counts of how often each rule has spoken.
    Kind("windows.json", "none"),
    Kind("sightings/*.json", "none"),  # One for each host.
    Kind("commit.txt*", "none"),
    CACHE,
    INDEX,
    REPORT,
)
QUOTE_JOURNALS = (INDEX, REPORT)
# If one of these exists, `upgrade.old_history` has work to do.
FORMER_HISTORY = ("copies", "replaced", "merged", "amendments.json")


def kind_of(name: str) -> Kind | None:
    """None for a file that we did not write."""
    return next((kind for kind in ALL if kind.covers(name)), None)
