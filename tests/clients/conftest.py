import pytest

from tests.support.claude import Claude


@pytest.fixture
def claude(box):
    return Claude(box)
