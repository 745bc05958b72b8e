import pytest

from tests.support.any_client import DRIVERS

COMMAND = "~/.local/share/memory-harness/bin/memory-harness"
LESSON = "Round only once in src/cart.py"


@pytest.mark.parametrize("host", DRIVERS)
def test_a_lesson_that_the_bundle_left_out_comes_with_its_files_edit(box, host):
    client = DRIVERS[host](box)
    newer = "".join(f"- 2026-02-01: Widget {n} {'needs care ' * 9}\n" for n in range(300))
    box.write(".agent-memory/lessons.md", f"- 2026-01-01: {LESSON}\n{newer}")
    for folder in ("lib", "src"):  # Copilot CLI's tool makes no folder.
        box.write(f"{folder}/.keep", "")
    box.commit()
    paths = ("lib/cart.py", "src/test_cart.py", "src/cart.py")
    steps = [*map(client.write, paths), client.shell("echo '# more' >> src/cart.py")]
    sent = client.run(*steps, client.shell(f"{COMMAND} checkpoint --next B --no-commit Later"))
    assert sent.told(LESSON) == [3]
    assert (
        len(sent.new) == len(steps) + 2
    )  # The checkpoint and the answer. It asked for no request.
