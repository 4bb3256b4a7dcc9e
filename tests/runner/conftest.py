import pytest

from runner import pipeline
from tests.runner import handmade


@pytest.fixture
def planned(repo, monkeypatch):
    """`planned(changes)` is a repository in which any run makes just those changes."""

    def make(changes=handmade.CHANGES):
        monkeypatch.setattr(pipeline, "planner", handmade.planner_of(changes))
        return handmade.lay_out(repo, changes)

    return make
