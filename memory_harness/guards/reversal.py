"""An edit or an install command that brings in an option which a decision rejected.

Only imports, dependency lists and install commands count. A rejected name anywhere else (a
comment, a variable, the docs) is far more often talk about it than use of it.
"""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.guards import PROSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call
    from memory_harness.project import Project
    from memory_harness.scene import Scene

_INSTALLERS = frozenset(
    "pip pip3 pipx uv poetry pdm conda npm pnpm yarn bun cargo go gem bundle composer dotnet apt "
    "apt-get brew".split()
)
_VERBS = ("install", "add", "i", "get", "require")
_MANIFESTS = (
    *("requirements", "pyproject.toml", "setup.py", "setup.cfg", "pipfile", "package.json"),
    *("cargo.toml", "go.mod", "gemfile", "composer.json", "pom.xml", "build.gradle"),
    *("docker-compose", "compose.y", "dockerfile"),
)
_PUNCTUATION = dict.fromkeys(map(ord, "\"'`,;:=<>~^!()[]{}@/|&\\"), " ")
# Every project imports these, whatever it once rejected them for.
_EVERYWHERE = frozenset(
    "json os sys re io time datetime random string logging log path http url test tests config "
    "utils types file files text core common models api app main server client python node".split()
)


def _tokens(line: str) -> set[str]:
    words = line.lower().replace("_", "-").translate(_PUNCTUATION).split()
    return {part for word in words for part in (word, *word.split("."))}


def names_brought(path: str, content: str) -> set[str]:
    base = path.rpartition("/")[2].lower()
    manifest = base.startswith(_MANIFESTS) and not base.endswith(".md")
    found: set[str] = set()
    if base.endswith(PROSE) and not manifest:
        return found
    for raw in content.split("\n"):
        if not (
            manifest or "import" in raw or "from " in raw or "require" in raw or "us" in raw[:2]
        ):
            continue
        line = raw.partition("#")[0].partition(" //")[0].strip()
        if line.startswith(("//", "*", "/*", "description", '"description')):
            continue
        if line.startswith(("import ", "} from ", "require ")) or "require(" in line:
            module = line.rpartition(" from ")[2].rpartition("require(")[2].partition(" as ")[0]
            found |= set() if "./" in module else _tokens(module)
        elif line.startswith("from ") and " import " in line and not line.startswith("from ."):
            found |= _tokens(line.split()[1].partition(".")[0])
        elif manifest or (line.startswith(("use ", "using ")) and line.endswith(";")):
            found |= _tokens(line)
    return found - _EVERYWHERE


def names_installed(command: str) -> set[str]:
    found: set[str] = set()
    for part in (
        command[:10_000].replace("&&", "\n").replace(";", "\n").replace("|", "\n").split("\n")
    ):
        words = part.split()
        verb = next((at for at, word in enumerate(words[:6]) if word in _VERBS), 0)
        tool = {word.rpartition("/")[2] for word in words[:verb]}
        if tool & _INSTALLERS and words[0] not in ("echo", "git", "grep", "#"):
            found |= _tokens(" ".join(word for word in words[verb + 1 :] if word[0] != "-"))
    return found - _EVERYWHERE


def _rejected(project: Project) -> str:
    """A line for each rejected name, with its decision. One string is far quicker to load."""
    from memory_harness.memory import decisions, entries, words

    try:
        active = [
            decision for decision in entries.all_decisions(project) if not decision.superseded
        ]
    except Fault:
        return ""  # The bundle reports it.
    owners: dict[str, str] = {}
    for decision in active:
        for option in decisions.rejected_options(decision):
            parts = "".join(c if c.isascii() else " " for c in option).replace("`", " ").split()
            # Of a phrase, only what is written like a name, and is not also in what was chosen.
            if len(parts) > 1:
                chosen = _tokens(decision.title + " " + decision.field("decision"))
                named = [p for p in parts if not p.islower() or f"`{p}`" in option + "`"]
                parts = [p for p in named if p.lower() not in chosen] + ["-".join(parts)]
            for name in (part.lower().replace("_", "-").removesuffix(".js") for part in parts):
                if len(name) > 1 and name not in words.STOP_WORDS:
                    owners[name] = decision.id
    return "".join(f"\n{name}\t{owner}" for name, owner in owners.items())


def check(scene: Scene, call: Call) -> None:
    project, names = scene.project, names_installed(call.command)
    for path in project.work_among(scene.inside(call.paths)):
        names |= names_brought(path, call.added) - names_brought(path, call.removed)
    if not names:
        return
    sources = project.stamped(project.decision_files())
    rejected = project.store.cached("rejected", sources, lambda: _rejected(project))
    for name in sorted(names)[:300]:
        at = rejected.find(f"\n{name}\t")
        if at >= 0 and scene.first_time(f"looked for {name}") and not _already_used(project, name):
            _recall(scene, name, rejected[at : at + 200].split("\t")[1].partition("\n")[0])


def _already_used(project: Project, name: str) -> bool:
    """A decision may reject for one job a library that the project uses for another."""
    try:
        lines = project.repository.grep(name, "HEAD") if project.repository else []
    except Fault:
        return True
    return any(name in names_brought(path, line) for path, line in lines)


def _recall(scene: Scene, name: str, decision_id: str) -> None:
    if scene.speaks_first("reversal", f"{name}, rejected by {decision_id}"):
        from memory_harness import messages
        from memory_harness.memory import entries

        found = (d for d in reversed(entries.all_decisions(scene.project)) if d.id == decision_id)
        scene.verdict.context.append(messages.reversal(name, next(found).summary(scale=2)))
