"""Reading a sandbox's commits, and setting up what surrounds them."""

import random
import string

from tests.support.sandbox import QuickAgent

KEY = "sk-ant-api03-" + "".join(
    random.Random(1).choices(string.ascii_letters + string.digits, k=60)
)


def committed(box, revision="HEAD"):
    return box.sh(
        f"git -c core.quotePath=off show --name-only --no-renames --format= {revision}"
    ).splitlines()


def last_commit(box):
    return set(committed(box)) - {"PROGRESS.md"}


def commits(box):
    return int(box.sh("git rev-list --count HEAD"))


def in_head(box):
    return box.sh("git ls-tree -r --name-only HEAD").split()


def history(box):
    """Every line that any commit has added or removed."""
    return box.sh("git log --branches -p --format=")


def staged(box):
    return box.sh("git diff --cached --name-status --no-renames").split()


def git_hook(box, script, name="pre-commit"):
    box.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n")
    box.sh(f"chmod +x .git/hooks/{name}")


def user(box, line):
    """Apart in time from the hooks before and after, as a person's doing is."""
    box.sh(f"sleep 0.05; {line}; sleep 0.05")


def begun(box, **options):
    agent = QuickAgent(box, **options)
    agent.start()
    agent.prompt()
    return agent
