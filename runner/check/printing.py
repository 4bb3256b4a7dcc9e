"""A check's result, for a person or a program. A clean check prints nothing as text."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence

from codemods.rules import Rule
from runner.changes import Change, ChangeSet, Stop
from runner.check.violations import Violation
from runner.reports.summary import counted, place
from runner.reports.terminal import printable, say, styled


def print_violations(
    output: str, rules: Sequence[Rule], violations: Sequence[Violation], changes: Sequence[Change], notes: Sequence[str]
) -> None:
    shown = [violation for violation in violations if violation.level != "baselined"]
    if output == "json":
        print(_as_json(rules, violations, changes, notes))
    elif output == "sarif":
        from runner.check.sarif import as_sarif

        print(as_sarif(rules, shown))
    elif output == "github":
        from runner.check.github import annotation

        sys.stdout.writelines(f"{annotation(violation)}\n" for violation in shown)
    else:
        sys.stdout.writelines(f"{_line(violation)}\n" for violation in shown)
    sys.stdout.flush()
    for change in changes:
        say(f"Fixed {change.path}".replace("\n", "\\n"))
    for note in notes if shown else ():
        say(f"note: {note}")
    if shown:
        say(_tally(violations))


def _line(violation: Violation) -> str:
    label = f"{styled('warning', 'yellow', sys.stdout)}: " if violation.level == "warning" else ""
    return f"{styled(place(violation.site), 'bold', sys.stdout)}: {label}{printable(violation.message)}"


def _tally(violations: Sequence[Violation]) -> str:
    levels = Counter(violation.level for violation in violations)
    parts = {
        f"{counted(levels['error'], 'use')} of an old API": levels["error"],
        f"{counted(levels['warning'], 'unsure site')}, which only --strict fails on": levels["warning"],
        f"{levels['baselined']} more in the baseline": levels["baselined"],
    }
    counts = "; ".join(text for text, number in parts.items() if number)
    return f"{counts}. To keep one, mark its line with the comment `migrate: ignore`."


def _as_json(
    rules: Sequence[Rule], violations: Sequence[Violation], changes: Sequence[Change], notes: Sequence[str]
) -> str:
    import json

    from runner.reports.as_json import report

    sites = tuple(
        violation.site._replace(status="kept", action=None, reason="counted in the baseline", advice="")
        if violation.level == "baselined"
        else violation.site
        for violation in violations
    )
    is_clean = all(site.status == "kept" for site in sites)
    stop: Stop = "converged" if is_clean else "no-progress"
    fields = report(ChangeSet(tuple(rules), (), tuple(changes), sites, 1 if changes else 0, stop, tuple(notes)))
    for site, violation in zip(fields["sites"], violations, strict=True):
        site |= {"level": violation.level, "message": violation.message}
    return json.dumps(fields)
