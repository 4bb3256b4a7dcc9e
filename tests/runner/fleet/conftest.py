import pytest

from tests.runner.fleet.organisation import Organisation


@pytest.fixture
def organisation(repo):
    return Organisation(repo(git=False))
