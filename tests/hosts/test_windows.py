"""What a teammate on Windows meets: the committed commands in PowerShell, and our own commands."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from memory_harness.cli.main import main
from memory_harness.hosts import installer
from memory_harness.hosts.json_settings import JsonAdditions
from tests.support import clients

# Gemini CLI 0.72.0 appends this to each hook that it gives to PowerShell.
GEMINIS_ENDING = "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"

AS_ON_WINDOWS = """
import os, sys
from memory_harness.cli.main import main
for name in ("O_NONBLOCK", "O_NOFOLLOW", "lockf", "pread", "posix_spawn", "killpg"):
    delattr(os, name)
sys.platform = "win32"
for command in sys.argv[1:]:
    try:
        main([command], prog_name="memory-harness")
    except SystemExit as ended:
        print(ended.code)
"""


def run(box, *command, **env):
    done = subprocess.run(
        command, input="{}", cwd=box.root, env=box.env | env, capture_output=True, text=True
    )
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def powershell(bare):
    program = shutil.which("pwsh") or shutil.which("pwsh", path=clients.CACHE / "powershell/bin")
    clients.require(program, "needs PowerShell's pwsh")
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    return lambda line, **env: run(bare, program, "-NoProfile", "-Command", line, **quiet, **env)


@pytest.mark.slow
@pytest.mark.parametrize(
    "host", [h.name for h in installer.every() if isinstance(h.additions, JsonAdditions)]
)
def test_the_committed_command_exits_0_in_silence_under_powershell(bare, powershell, host):
    bare.cli("install", "--host", host)
    line = next(installer.load(host).file(bare.root, "project").ours())[1]["command"]
    line += GEMINIS_ENDING if host == "gemini" else ""
    assert powershell(line) == (0, "", "")
    shutil.rmtree(bare.home / ".local/share/memory-harness")
    assert powershell(line) == (0, "", "")


def test_the_command_uses_no_operator_that_windows_powershell_5_lacks(powershell):
    kinds = (
        "$t = $e = $null; $null = [Management.Automation.Language.Parser]::ParseInput("
        "$env:LINE, [ref]$t, [ref]$e); $e.Count; $t.Kind"
    )
    errors, *tokens = powershell(kinds, LINE=installer.command("stop", "claude"))[1].split()
    assert errors == "0" and "Trap" in tokens and not {"AndAnd", "OrOr"} & set(tokens)


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_under_sh_the_command_becomes_the_hook_or_does_nothing(bare, shell):
    line = installer.command("stop", "codex")
    assert run(bare, shell, "-c", line) == (0, "", "")
    hook = bare.home / installer.MARK / "stop"
    hook.parent.mkdir(parents=True)
    hook.write_text('#!/bin/sh\necho "$1 $$"; cat\n')
    hook.chmod(0o755)
    pid, said, payload = run(bare, shell, "-c", f"echo $$; {line}")[1].splitlines()
    assert (said, payload) == (f"codex {pid}", "{}")


def test_on_native_windows_every_command_says_that_it_needs_wsl(bare):
    names = main.list_commands(None)
    _, codes, said = run(bare, sys.executable, "-I", "-c", AS_ON_WINDOWS, *names)
    assert codes.split() == ["1"] * len(names) and said.count("needs WSL") == len(names)
    assert bare.sh("git status --porcelain --ignored; ls -A ~") == ".gitconfig\n"


def test_in_git_bash_the_install_script_says_that_it_needs_wsl(bare):
    bare.write("bin/uname", "#!/bin/sh\necho MINGW64_NT-10.0-26100\n")
    (bare.root / "bin/uname").chmod(0o755)
    script = Path(__file__).parents[2] / "install.sh"
    status, _, said = run(bare, "/bin/sh", script, PATH=str(bare.root / "bin"))
    assert status == 1 and "needs WSL" in said
