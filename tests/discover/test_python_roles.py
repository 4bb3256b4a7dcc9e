"""The part that a name plays in Python code."""

import pytest

from discover.model.occurrences import Role
from discover.resolve.resolver import Resolver
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot

ROLES = {
    Role.BASE: ["class A(Old): pass", "class A(B, m.Old): pass", "class A(Old[int]): pass"],
    Role.CLASS_TEST: [
        "try: pass\nexcept Old: pass",
        "try: pass\nexcept (A, m.Old) as error: pass",
        "try: pass\nexcept* Old: pass",
        "isinstance(x, A | Old)",
        "issubclass(x, (A, (B, Old)))",
        "match x:\n    case m.Old(): pass",
        "pytest.raises(expected_exception=Old)",
        "self.assertRaises(Old, f)",
        "suppress(A, Old)",
        "type(x) is Old",
        "RETRIED = (A, Old)\ntry: pass\nexcept RETRIED: pass",
    ],
    Role.ARGUMENT: ["isinstance(Old, type)", "self.assertRaises(A, Old)", "class A(metaclass=Old): pass"],
    Role.REFERENCE: [
        "class A(B[Old]): pass",
        "PAIR = (A, Old)",
        "match x:\n    case m.Old: pass",
        "with Old as x: pass",
    ],
}


@pytest.mark.parametrize(("role", "code"), [(role, code) for role, samples in ROLES.items() for code in samples])
def test_role(repo, role, code):
    resolver = Resolver(Snapshot.of(Repository(locate(str(repo({"m.py": code}, commit=False).root)))), "python")
    assert [occurrence.role for occurrence in resolver.everywhere("Old")] == [role]
