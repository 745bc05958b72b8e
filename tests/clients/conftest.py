import pytest

from tests.support.claude import Claude
from tests.support.codex import Codex
from tests.support.gemini import Gemini


@pytest.fixture
def claude(box):
    return Claude(box)


@pytest.fixture
def codex(box):
    return Codex(box)


@pytest.fixture
def gemini(box):
    return Gemini(box)
