"""`migrate scan --deprecated`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence

from codemods.common_names import UNSUSPECTED
from codemods.rule_chains import in_order
from codemods.rules import Rule
from discover.graphs import grouped
from discover.workspace.source import Position
from runner.changes import ChangeSet
from runner.job import Job
from runner.journal.store import unfinished_hint
from runner.loop import Migration
from runner.packs import load_pack, pack_names
from runner.reports import inventory, terminal
from runner.reports.as_json import report
from runner.reports.progress import showing_progress


def scan_deprecated(job: Job, output: str) -> int:
    with showing_progress():
        migration = Migration(job.snapshot, job.rules, job.policy)
        if job.resolvers is not None:
            migration.resolvers = job.resolvers
        result = migration.scan()
        ways = [(position, inventory.RUN) for position in migration.movable]
        entries = inventory.entries_of(result, grouped([*ways, *_by_packs(job, migration, result)]))
    if output == "json":
        print(json.dumps(report(result) | {"deprecated": list(map(inventory.entry_fields, entries))}))
    elif output == "html":
        from runner.reports.page import as_html

        sys.stdout.buffer.write(as_html(job, result, written=False, entries=entries))
    else:
        sys.stdout.writelines(f"{line}\n" for line in inventory.lines_of(entries, sys.stdout))
    sys.stdout.flush()
    terminal.say(inventory.total_of(entries))
    if entries and output == "text":
        terminal.say("`migrate check --deprecated` lists every site, and --format html shows each in its code.")
    if passed := sum(site.reason == UNSUSPECTED.reason for site in result.sites):
        terminal.say(f"note: {terminal.counted(passed, 'site')} not counted: {UNSUSPECTED.reason}")
    for hint in (*(f"note: {note}" for note in result.notes), unfinished_hint(job.repository.location)):
        if hint:
            terminal.say(hint)
    return result.exit_code


def _by_packs(job: Job, scanned: Migration, result: ChangeSet) -> Iterator[tuple[Position, str]]:
    """Only those of a pack's rules are tried that are about a name which was found."""
    used = [result.rules[number] for number in {site.rule for site in result.remaining if site.action != "review"}]
    for pack in pack_names() if used else ():
        if rules := [rule for rule in load_pack(pack).rules if rule.new_text and _may_cover(rule, used)]:
            migration = Migration(scanned.start, in_order(rules), job.policy)
            migration.resolvers = scanned.resolvers
            migration.scan()
            yield from ((position, pack) for position in migration.movable)


def _may_cover(rule: Rule, used: Sequence[Rule]) -> bool:
    own = (other.old for other in used if rule.language in ("", other.language))
    return any(rule.old.word == old.word or (not old.path and rule.old.module_word == old.word) for old in own)
