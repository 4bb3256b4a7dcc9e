import json

import pytest


@pytest.fixture
def apply():
    """Save the plan beside the work tree, and give it to `migrate apply`."""

    def run(repo, plan, *flags, **options):
        file = repo.root.parent / "plan.json"
        file.write_text(plan if isinstance(plan, str) else json.dumps(plan))
        return repo.migrate("apply", file, *flags, **options)

    return run
