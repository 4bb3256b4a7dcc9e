"""A plain word in settings or a script, which a tool takes for the path of a folder."""

from __future__ import annotations

import re

from discover.regexes import regex
from discover.workspace.source import Source

OWN_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "mypy.ini", ".coveragerc", ".importlinter")
# The key may be some lines up, with other items of its list in between.
ITEMS = rb"""(?:["']?[\w.*]++["']?(?:,\s*+|[ \t\r]*\n[ \t]++))*"""
_CHECKER = rb"(?:flake8|black|isort|mypy|ruff (?:check|format)|pylint|pyright|py(?:code|doc)style|pyflakes) "
# The word is no value of `-p` or `-m`, and the line goes on no other, as a list of packages does.
_CHECKER_BEFORE = regex(rb"(?m)(?<!\\\n)^(?P<lead>.*?)\b%b(?P<arguments>[\w./,= -]*)(?<!-[pm] )\Z" % _CHECKER)
_STARTS_COMMAND = regex(rb"[ \t@-]*(?:(?:run|script|commands) *[:=] *)?(?:\w+ run |\S*python\S* -m )?")
_NO_COMMAND = regex(rb"\b(?:install|add|inject) |_requires?\b|\bname:|^[\w.-]+:(?!=)| -\w $")
_TAKES_VALUE = regex(rb"(?:^| )(?!--(?:check|strict|fix|diff) |-q )-[\w-]+ +\Z")
_VARIABLE_BEFORE = regex(rb"""(?m)^(?:export )?(\w+) *[:?]?= *["']?(?:[\w./-]+ +)*\Z""")
_PATHS_BEFORE = regex(rb"""(?:\b(?:src|files|\w*paths)|paths\]\s*\w+) *=[\s\[]*+%s["']?\Z""" % ITEMS)
_FOR_HATCH = regex(
    rb"""\[tool\.hatch\.build[\w.]*\].*(?:\n(?!\[).*)*?\n(?:packages|(?:only-)?include) *=[\s\[]*+%s["']\Z""" % ITEMS
)


def certainty_as_folder(source: Source, start: int) -> bool | None:
    """Of a plain word: `flake8 shop`, `src = ["shop"]`, or `APP=shop` for `$(APP)/`. None if nothing speaks for it."""
    before = source.text[max(start - 600, 0) : start]
    if variable := _VARIABLE_BEFORE.search(before):
        read = rb"\$[({]?%b[)}]?" % variable[1]
        if re.search(rb"%b/|%b.*%b" % (read, _CHECKER, read), source.text):
            return False  # the variable may be the distribution's name too
    if (command := _CHECKER_BEFORE.search(before)) and _STARTS_COMMAND.fullmatch(command["lead"]):
        return not _TAKES_VALUE.search(command["arguments"])
    if command:
        return None if _NO_COMMAND.search(command["lead"]) else False
    is_listed = _PATHS_BEFORE.search(before) or _FOR_HATCH.search(before)
    return source.path.endswith(OWN_SETTINGS) if is_listed else None
