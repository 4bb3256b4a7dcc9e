"""The text around a name may spare a parse, and must never hide a binding."""

import pytest

from discover.languages import parsed_file
from discover.python.binders import binder, binding_offsets
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot

BINDING = """
import auth.views
import os, \\
    auth.forms
from app import auth
from app import (  # the first
    auth,
)
text = '''
# no comment'''; auth = 1
async def auth(auth, *, other=lambda auth: 1): ...
class auth: ...
for auth in [1for auth in x if (auth := 1)]:
 auth = 1
with x as auth: del auth
match x:
    case auth: ...
type auth = int
"""
READING = """
from auth import x
from ..auth import y
# auth is elsewhere
'''Uses the auth of app.auth.'''
"""


def file_of(repo, text):
    return parsed_file(Snapshot.of(Repository(locate(str(repo({"a.py": text}).root)))), "a.py")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_each_binding_is_among_them(repo, line_end):
    file = file_of(repo, BINDING.replace("\n", line_end))
    bound = [at for at in file.offsets("auth") if binder(file.at(at, at + 4))]

    assert len(bound) == BINDING.count("auth")
    assert binding_offsets(file, "auth") == bound


def test_a_module_a_member_and_prose_are_not(repo):
    assert binding_offsets(file_of(repo, READING + "\n" * 400 + "auth.login()\n"), "auth") == []
