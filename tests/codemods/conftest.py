import pytest

from discover.languages import language_of
from discover.resolve.resolver import Resolver
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source
from tests.repository import Repo


@pytest.fixture(scope="session")
def parse(tmp_path_factory):
    """`parse("a.py", text)` gives a resolver and the parsed file, in a repository that has nothing else."""
    empty = Snapshot.of(Repository(locate(str(Repo.create(tmp_path_factory.mktemp("empty")).root))))

    def parsed(path, text):
        source = Source(path, text.encode())
        resolver = Resolver(empty.replacing([source]), language_of(source))
        return resolver, resolver.file(path)

    return parsed
