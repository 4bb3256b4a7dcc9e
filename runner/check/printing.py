"""A check's result, for a person or a program. A clean check prints nothing as text."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence

from codemods.rules import Rule
from runner.changes import Change, ChangeSet, Stop
from runner.check.verdicts import Verdict
from runner.reports.summary import counted, place
from runner.reports.terminal import printable, say, styled


def print_verdicts(
    output: str, rules: Sequence[Rule], verdicts: Sequence[Verdict], changes: Sequence[Change], notes: Sequence[str]
) -> None:
    shown = [verdict for verdict in verdicts if verdict.level != "baselined"]
    if output == "json":
        print(_as_json(rules, verdicts, changes, notes))
    elif output == "sarif":
        from runner.reports.sarif import as_sarif

        print(as_sarif(rules, shown))
    elif output == "github":
        from runner.reports.github import annotation

        sys.stdout.writelines(f"{annotation(verdict)}\n" for verdict in shown)
    else:
        sys.stdout.writelines(f"{_line(verdict)}\n" for verdict in shown)
    sys.stdout.flush()
    for change in changes:
        say(f"Fixed {change.path}".replace("\n", "\\n"))
    for note in notes if shown else ():
        say(f"note: {note}")
    if shown:
        say(_tally(verdicts))


def _line(verdict: Verdict) -> str:
    label = f"{styled('warning', 'yellow', sys.stdout)}: " if verdict.level == "warning" else ""
    return f"{styled(place(verdict.site), 'bold', sys.stdout)}: {label}{printable(verdict.message)}"


def _tally(verdicts: Sequence[Verdict]) -> str:
    levels = Counter(verdict.level for verdict in verdicts)
    parts = {
        f"{counted(levels['error'], 'use')} of an old API": levels["error"],
        f"{counted(levels['warning'], 'unsure site')}, which only --strict fails on": levels["warning"],
        f"{levels['baselined']} more in the baseline": levels["baselined"],
    }
    found = "; ".join(text for text, number in parts.items() if number)
    return f"{found}. To keep one, mark its line with the comment `migrate: ignore`."


def _as_json(
    rules: Sequence[Rule], verdicts: Sequence[Verdict], changes: Sequence[Change], notes: Sequence[str]
) -> str:
    import json

    from runner.reports.as_json import report

    sites = tuple(
        verdict.site._replace(status="kept", action=None, reason="counted in the baseline", advice="")
        if verdict.level == "baselined"
        else verdict.site
        for verdict in verdicts
    )
    is_clean = all(site.status == "kept" for site in sites)
    stop: Stop = "converged" if is_clean else "no-progress"
    fields = report(ChangeSet(tuple(rules), (), tuple(changes), sites, int(bool(changes)), stop, tuple(notes)))
    for site, verdict in zip(fields["sites"], verdicts, strict=True):
        site |= {"level": verdict.level, "message": verdict.message}
    return json.dumps(fields)
