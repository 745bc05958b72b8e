import time

import pytest


@pytest.fixture
def library(box):
    for name in ("lib.py", "old.py", "docs/a.md", "docs/b.md"):
        box.write(name, f"# {name}\n")
    box.commit()
    time.sleep(0.05)
    return box
