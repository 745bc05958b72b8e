"""The libraries that an edit or an install command brings in."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.shell import Command

# Files that only talk about code: changing one needs no test, and brings in no library.
PROSE = (".md", ".rst", ".txt", ".adoc")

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


def tokens(line: str) -> set[str]:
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
            found |= set() if "./" in module else tokens(module)
        elif line.startswith("from ") and " import " in line and not line.startswith("from ."):
            found |= tokens(line.split()[1].partition(".")[0])
        elif manifest or (line.startswith(("use ", "using ")) and line.endswith(";")):
            found |= tokens(line)
    return found - _EVERYWHERE


def names_installed(commands: list[Command]) -> set[str]:
    found: set[str] = set()
    for command in commands:
        words = command.words
        verb = next((at for at, word in enumerate(words[:6]) if word in _VERBS), 0)
        tool = {word.rpartition("/")[2] for word in words[:verb]}
        if tool & _INSTALLERS and command.program not in ("echo", "git", "grep"):
            found |= tokens(" ".join(word for word in words[verb + 1 :] if word[:1] != "-"))
    return found - _EVERYWHERE
