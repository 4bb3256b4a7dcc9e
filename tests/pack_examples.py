"""The examples under fixtures/packs, for the tests and for `make packs`. fixtures/README.md has their format."""

from tests import txtar
from tests.repository import CHECKOUT

EXAMPLES = sorted((CHECKOUT / "fixtures/packs").glob("*/*.txtar"))
_HEADERS = frozenset({"old", "new", "run", "run_new", "run_old", "remaining", "needs"})


def example_id(path):
    return f"{path.parent.name}/{path.stem}"


def load_example(path):
    return txtar.load(path, _HEADERS)
