import sys

import pexpect
import pytest

from tests.runner.terminal import needs_terminal, on_terminal, spawn

FILES = {
    "auth.py": "def legacyAuth(user):\n    return user\n",
    "app/views.py": "from auth import legacyAuth\n\nlegacyAuth('ada')\n",
}
DRY_RUN = ("legacyAuth", "authorize", "--dry-run")
# Work that lasts until the test has seen the bar.
SLOW_WORK = """
from discover import progress
from runner.reports.progress import showing_progress
from runner.reports.terminal import say

with showing_progress():
    progress.current.label, progress.current.done, progress.current.total = "Resolving", 3, 12
    input()
    say("a line [bold] of its own")
"""


@needs_terminal
def test_a_terminal_gets_the_changed_words_marked(repo):
    session = on_terminal(repo(FILES), *DRY_RUN)

    assert "\x1b[31m-\x1b[7mlegacyAuth\x1b[27m('ada')\x1b[0m\n\x1b[32m+\x1b[7mauthorize\x1b[27m('ada')" in session.raw


@needs_terminal
def test_with_no_color_a_terminal_gets_the_plain_diff(repo):
    service = repo(FILES)

    session = on_terminal(service, *DRY_RUN, env={"NO_COLOR": "1"})

    piped = [line for line in service.migrate(*DRY_RUN).stdout.splitlines() if not line.startswith("diff --git")]
    assert "\n".join(piped) in session.raw


@needs_terminal
@pytest.mark.parametrize(
    ("pager", "line"),
    [("sed 's/^/paged: /'", "paged: --- a/auth.py"), ("no-such-pager", "\n--- a/auth.py"), ("true", "Would change 2")],
    ids=["used", "missing", "quits-at-once"],
)
def test_the_pager(repo, pager, line):
    session = on_terminal(repo(FILES), *DRY_RUN, env={"GIT_PAGER": pager})

    assert session.code == 0
    assert line in session.text


def test_stat_gives_only_counts(repo):
    service = repo(FILES | {"app/z.py": "import auth\ngetattr(auth, input())\n"})

    assert service.migrate(*DRY_RUN, "--stat").stdout.splitlines() == [
        "app/views.py |   2 migrated  +2 -2",
        "app/z.py     |   0 migrated  +0 -0  1 remaining",
        "auth.py      |   1 migrated  +4 -1",
    ]


@needs_terminal
def test_long_work_shows_a_bar_that_leaves_other_lines_whole(repo):
    child = spawn(repo(), sys.executable, "-c", SLOW_WORK)

    child.expect("Resolving .*3/12")
    child.sendline()
    child.expect(pexpect.EOF)

    assert "\x1b[2Ka line [bold] of its own\r\n" in child.before
    assert "\x1b[?25h" in child.before, "the cursor is back"
