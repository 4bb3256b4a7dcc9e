"""A check's result, for a person or a program. A clean check prints nothing as text."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence

from codemods.rules import Rule
from runner.changes import Change, ChangeSet, Stop
from runner.check.diagnostics import Diagnostic
from runner.reports.summary import print_groups, source_of
from runner.reports.terminal import counted, place, printable, say, styled


def print_diagnostics(
    output: str,
    rules: Sequence[Rule],
    diagnostics: Sequence[Diagnostic],
    changes: Sequence[Change],
    notes: Sequence[str],
) -> None:
    shown = [diagnostic for diagnostic in diagnostics if diagnostic.level != "baselined"]
    if output == "json":
        print(_as_json(rules, diagnostics, changes, notes))
    elif output == "sarif":
        from runner.check.sarif import as_sarif

        print(as_sarif(rules, shown))
    elif output == "github":
        from runner.check.github import annotation

        sys.stdout.writelines(f"{annotation(diagnostic)}\n" for diagnostic in shown)
    else:
        sys.stdout.writelines(f"{_line(diagnostic)}\n" for diagnostic in shown)
    sys.stdout.flush()
    for change in changes:
        say(f"Fixed {change.path}".replace("\n", "\\n"))
    for note in notes if shown else ():
        say(f"note: {note}")
    if shown:
        say(_tally(diagnostics))
        print_groups([diagnostic.site for diagnostic in shown], rules)


def _line(diagnostic: Diagnostic) -> str:
    label = f"{styled('warning', 'yellow', sys.stdout)}: " if diagnostic.level == "warning" else ""
    source = source_of(diagnostic.site, sys.stdout)
    return f"{styled(place(diagnostic.site), 'bold', sys.stdout)}: {label}{printable(diagnostic.message)}{source}"


def _tally(diagnostics: Sequence[Diagnostic]) -> str:
    levels = Counter(diagnostic.level for diagnostic in diagnostics)
    parts = {
        f"{counted(levels['error'], 'use')} of an old API": levels["error"],
        f"{counted(levels['warning'], 'unsure site')}, which only --strict fails on": levels["warning"],
        f"{levels['baselined']} more in the baseline": levels["baselined"],
    }
    counts = "; ".join(text for text, number in parts.items() if number)
    return f"{counts}. To keep one, mark its line with the comment `migrate: ignore`."


def _as_json(
    rules: Sequence[Rule], diagnostics: Sequence[Diagnostic], changes: Sequence[Change], notes: Sequence[str]
) -> str:
    import json

    from runner.reports.as_json import report

    sites = tuple(
        diagnostic.site._replace(status="kept", action=None, reason="counted in the baseline", advice="")
        if diagnostic.level == "baselined"
        else diagnostic.site
        for diagnostic in diagnostics
    )
    is_clean = all(site.status == "kept" for site in sites)
    stop: Stop = "converged" if is_clean else "no-progress"
    fields = report(ChangeSet(tuple(rules), (), tuple(changes), sites, 1 if changes else 0, stop, tuple(notes)))
    for site, diagnostic in zip(fields["sites"], diagnostics, strict=True):
        site |= {"level": diagnostic.level, "message": diagnostic.message}
    return json.dumps(fields)
