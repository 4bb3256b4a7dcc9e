"""The gate: whether a change may be made, whoever wrote it. Its edits stand or fall together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from codemods.analysis import Analysis
from codemods.edits.apply import apply_fix
from codemods.edits.postconditions import violations
from codemods.fix import Fix
from codemods.gate.reasons import Reason, Rejected
from codemods.gate.rewrites import Rewrite, fix_for
from codemods.gate.units import Use, movable_uses
from codemods.sites import Policy
from discover.errors import BeyondLimit


class Verdict(NamedTuple):
    reasons: tuple[Reason, ...] = ()  # with none, it has passed
    warnings: tuple[Reason, ...] = ()
    fix: Fix = Fix()
    moved: tuple[Use, ...] = ()  # the uses that it takes away, and the calls that it makes wait
    only_renames: bool = False


def judge(
    analysis: Analysis,
    policy: Policy,
    change: Fix | Sequence[Rewrite],
    required: Sequence[Use] = (),
    allow_restructure: bool = False,
) -> Verdict:
    """`required` are the uses that it has to move. It may move others, and leave the rest."""
    uses = movable_uses(analysis)
    try:
        fix = change if isinstance(change, Fix) else fix_for(analysis.resolvers, uses, change)
        return _judge(analysis, fix, required)
    except Rejected as rejected:
        return Verdict(rejected.reasons)
    except (BeyondLimit, RecursionError):
        return Verdict((Reason("syntax", "it is nested too deeply to be checked"),))


def _judge(analysis: Analysis, fix: Fix, required: Sequence[Use]) -> Verdict:
    applied = apply_fix(analysis.resolvers, fix)
    reasons = tuple(Reason("names", one.reason, one.path) for one in violations(applied))
    return Verdict(reasons, (), fix, tuple(required))
