"""Claude Code 2.1.50, which ignores a whole settings file over one event that it does not know."""

import json
import sys
from subprocess import PIPE, STDOUT

from tests.support.claude import Claude, bash, script


def test_the_users_deny_rules_outlive_install_on_an_old_client(bare):
    claude = Claude(bare, "2.1.50")

    def is_denied():
        claude.policy = script(bash("touch made"))
        command = [claude.program, "-p", "go", "--allowedTools", "Bash"]
        claude.mock.run(command, cwd=bare.root, env=claude.env())
        return not bare.sh("ls made 2>/dev/null; rm -f made")

    def ours(*arguments, status):
        """In the client's namespace, since these run the client."""
        command = [sys.executable, "-I", "-m", "memory_harness", *arguments]
        options = {"cwd": bare.root, "env": claude.env(), "stdout": PIPE, "stderr": STDOUT}
        with claude.mock.client(command, text=True, **options) as process:
            said = process.communicate(timeout=120)[0]
        assert process.returncode == status, said
        return said

    bare.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Bash(touch:*)"]}}))
    claude.env()
    (bare.folder / "bin/claude").symlink_to(claude.program)
    assert "Claude Code 2.1.50" in ours("install", status=1)
    assert is_denied()

    bare.cli("install")  # As a teammate with a newer client does.
    assert not is_denied()
    assert "deny rules" in ours("doctor", status=1)
    ours("uninstall", status=0)
    assert is_denied()
