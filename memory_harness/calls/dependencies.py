"""The libraries that an edit or an install command brings in."""

from __future__ import annotations

from memory_harness.calls.reading import INSTALL_VERBS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.shell import Command

# Files that only talk about code: changing one needs no test, and brings in no library.
PROSE = (".md", ".rst", ".txt", ".adoc")

_INSTALLERS = frozenset(
    "pip pip3 pipx uv poetry pdm conda npm pnpm yarn bun cargo go gem bundle composer dotnet apt "
    "apt-get brew".split()
)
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
    """The libraries that these lines of the file import, or list as dependencies."""
    name = path.rpartition("/")[2].lower()
    is_manifest = name.startswith(_MANIFESTS) and not name.endswith(".md")
    found: set[str] = set()
    if name.endswith(PROSE) and not is_manifest:
        return found
    for line in content.split("\n"):
        may_import = "import" in line or "from " in line or "require" in line
        if is_manifest or may_import or line.startswith("us"):
            found |= tokens(_naming_part(line, is_manifest))
    return found - _EVERYWHERE


def _naming_part(line: str, is_manifest: bool) -> str:
    """The part of the line that names libraries. The project's own modules do not count."""
    line = line.partition("#")[0].partition(" //")[0].strip()
    if line.startswith(("//", "*", "/*", "description", '"description')):
        return ""
    if line.startswith(("import ", "} from ", "require ")) or "require(" in line:
        module = line.rpartition(" from ")[2].rpartition("require(")[2].partition(" as ")[0]
        return "" if "./" in module else module
    if line.startswith("from ") and " import " in line and not line.startswith("from ."):
        return line.split()[1].partition(".")[0]
    is_use = line.startswith(("use ", "using ")) and line.endswith(";")
    return line if is_manifest or is_use else ""


def names_installed(commands: list[Command]) -> set[str]:
    found: set[str] = set()
    for command in commands:
        found |= tokens(" ".join(_packages(command)))
    return found - _EVERYWHERE


def _packages(command: Command) -> list[str]:
    """The installer can be any word before the verb, as in `sudo apt install`."""
    if command.program in ("echo", "git", "grep"):
        return []
    words = command.words
    for at, word in enumerate(words[:6]):
        if word in INSTALL_VERBS:
            programs = {earlier.rpartition("/")[2] for earlier in words[:at]}
            if programs.isdisjoint(_INSTALLERS):
                return []
            return [later for later in words[at + 1 :] if not later.startswith("-")]
    return []
