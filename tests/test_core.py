"""The core: all that a quiet step and the check before a call load, on Claude Code.

Each module here costs every step about a hundredth of a bare Python start. Before adding one,
see whether it can be imported at the rare moment that needs it.
"""

from tests.support import modules

STANDARD = """__future__ os os.path stat _stat posixpath genericpath _collections_abc errno abc _abc
    _json _blake2 gc"""
CORE = {
    "": "errors events hook preload",
    "calls": """dependencies effects line_effects reading readers shell test_cues writers""",
    "checkpoints": "request",
    "dispatch": "listen locate respond run",
    "enforcing": "after_step",
    "gates": "edit_pause request",
    "guards": "claims_notes frozen loops misplaced protected reversal table",
    "hosts": "common transcripts",
    "hosts.claude": "adapter rows",
    "journal": "record",
    "lifecycle": "pre_tool step",
    "memory": "freeze",
    "project": "file inventory locations project record",
    "recall": "at_edit",
    "rules": "book places rule",
    "session": "conversation gauge log notes session trail turn",
    "state": "store",
    "system": "deadline files git_files package platform",
    "text": "fastjson file_names",
    "work": "claims command_notes marks note notebook noting tracker",
}


def quiet_work(agent, number):
    agent.read()
    agent.shell(f"ls; echo {number}")
    agent.write(f"db/cart{number}.py", "import decimal\n")
    agent.step("Bash", {"command": f"python3 db/cart{number}.py"})


def test_quiet_steps_and_the_check_before_a_call_load_the_core_and_nothing_else(box, agent):
    box.write(".agent-memory/boot/90-freeze.md", "- `db/**/*.sql`")
    quiet_work(agent, 1)  # This fills the caches.
    modules.start_listing(box)
    quiet_work(agent, 2)
    loaded = modules.listed(box)
    ours = {name for name in loaded if name.startswith("memory_harness")}
    assert loaded - ours <= set(STANDARD.split())
    listed = set()
    for folder, names in CORE.items():
        package = f"memory_harness.{folder}".rstrip(".")
        listed |= {package, *(f"{package}.{module}" for module in names.split())}
    assert ours == listed
