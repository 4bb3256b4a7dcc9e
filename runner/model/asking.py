"""Getting a change that passes the gate for each unit: from the store, or from the model, with second tries."""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from codemods.analysis import Analysis
from codemods.gate.judging import Verdict
from codemods.gate.reasons import Reason, Rejected, listed
from codemods.gate.units import Unit
from runner.model import prompt
from runner.model.briefing import Briefing
from runner.model.drafts import Draft, Stuck, paths_shown
from runner.model.exchange import Answer, Failure, FailureKind, Question
from runner.model.session import Session
from runner.model.threads import Requests
from runner.plan.submitting import place_of
from runner.reports.terminal import counted, say

MAX_ADDED_STEPS = 100
MAX_RETRIES = 2


@dataclass
class Case:
    """All that a run has learnt about one unit. It outlives a pass and a replan, so nothing is asked twice."""

    question: Question
    answer: Answer | None = None  # the latest one that has not been rejected
    evidence: str = ""  # why there is none, once that is final
    out_of_budget: bool = False
    complaint: tuple[Answer | None, str] | None = None  # what the next question has to say about the last answer
    rejections: int = 0
    paths: set[str] = field(default_factory=set)  # the files that its answer edits
    blames: list[str] = field(default_factory=list)


class Outcome(NamedTuple):
    """What came of one unit: a verdict that has passed, or else the evidence."""

    draft: Draft
    verdict: Verdict | None = None
    evidence: str = ""


# The work on one unit. It pauses for each reply, so that many can wait at once while the gate stays on one thread.
Dialogue: TypeAlias = Generator[Question, Answer | Failure, Outcome]


class Asker:
    def __init__(self, session: Session, concurrency: int, allow_restructure: bool, is_rehearsal: bool) -> None:
        self._session, self._concurrency = session, concurrency
        self._allow_restructure, self._is_rehearsal = allow_restructure, is_rehearsal
        self._cases: dict[object, Case] = {}
        self._examples: dict[int, list[tuple[str, str]]] = {}  # by rule
        self._told: set[str] = set()  # the files that the user has heard of

    def blame(self, failures: Mapping[str, str]) -> None:
        """Take back the answers in the files that a verification has blamed."""
        for case in self._cases.values():
            output = next((failures[path] for path in sorted(case.paths) if path in failures), None)
            if output is None and case.blames:  # verification has given up on the file, so the last answer failed too
                self._session.forget(case.question)
            elif output is not None and case.answer and output not in case.blames:
                self._session.forget(case.question)
                case.blames.append(output)
                case.complaint, case.answer = (case.answer, prompt.failed_check(output)), None
                if len(case.blames) > MAX_RETRIES:
                    case.evidence = f"each of the model's {len(case.blames)} answers failed --verify"

    def withdraw(self, briefing: Briefing, draft: Draft, evidence: str) -> None:
        for part in draft.parts:
            case = self._case(briefing, part.unit)
            self._session.forget(case.question)
            self._give_up(case, evidence)

    def outcomes(self, briefing: Briefing, analysis: Analysis, units: Sequence[Unit]) -> list[Outcome]:
        dialogues = [self._dialogue(briefing, analysis, unit) for unit in units]
        states = {index: _resume(dialogue, None) for index, dialogue in enumerate(dialogues)}
        asking = [index for index, state in states.items() if isinstance(state, Question)]
        if asking:
            say(f"Sending {counted(len(asking), 'unit')} to {self._session.host}.")

        def question_for(index: int) -> Question:
            question = states[index]
            assert isinstance(question, Question)
            examples = self._examples.get(units[index].uses[0].site.rule, [])
            return prompt.with_examples(question, [pair for pair in examples if pair[0] != units[index].text])

        requests, done = Requests(self._concurrency, asking), 0
        for index, reply in requests.replies(question_for, self._session.ask):
            state = states[index] = _resume(dialogues[index], reply)
            if isinstance(state, Question):
                requests.repeat(index)
                continue
            done += 1
            if isinstance(reply, Answer) or reply.kind not in (FailureKind.FATAL, FailureKind.BUDGET):
                place, word = place_of(briefing.migration, units[index]), "accepted" if state.verdict else "left"
                say(f"  [{done}/{len(asking)}] {place}: {word} ({self._session.spent})")
        return [state for state in states.values() if isinstance(state, Outcome)]

    def _dialogue(self, briefing: Briefing, analysis: Analysis, unit: Unit) -> Dialogue:
        while True:
            draft = Draft(analysis, briefing.migration.policy, unit)
            try:
                yield from self._complete(briefing, draft)
            except Stuck as stuck:
                return Outcome(draft, evidence=str(stuck))
            except Rejected as rejected:
                self._reject(briefing, draft.latest, rejected.reasons)
                continue
            verdict = draft.verdict(self._allow_restructure)
            if not verdict.reasons:
                self._keep(briefing, draft)
                return Outcome(draft, verdict)
            self._reject(briefing, draft.unit_to_blame(verdict.reasons[0]), verdict.reasons)

    def _complete(self, briefing: Briefing, draft: Draft) -> Generator[Question, Answer | Failure, None]:
        """Raises `Rejected` or `Stuck`."""
        while units := draft.unanswered:
            unit = units[0]
            if briefing.added_steps + len(draft.rewrites) + len(units) - 1 > MAX_ADDED_STEPS:
                raise Stuck(f"the rewrite's callers would add more than {MAX_ADDED_STEPS} steps to the plan")
            case = self._case(briefing, unit)
            while not (case.answer or case.evidence):
                self._announce(briefing, unit)
                question = briefing.question(unit)
                self._take(case, (yield prompt.again(question, *case.complaint) if case.complaint else question))
            if case.out_of_budget:
                briefing.migration.stop = "budget"
            if case.answer is None:
                raise Stuck(_because_of(unit, case.evidence))
            if held := sorted(case.paths.intersection(briefing.migration.policy.held_files)):
                raise Stuck(f"the model's answer also edits {held[0]}, which has to stay")
            draft.add(unit, briefing.context(unit), case.answer)

    def _announce(self, briefing: Briefing, unit: Unit) -> None:
        for path, why in briefing.files_drawn_in(unit).items():
            if path not in self._told:
                self._told.add(path)
                say(f"{path} is tagged refactor too, and is sent in part: {why}.")

    def _case(self, briefing: Briefing, unit: Unit) -> Case:
        key = briefing.identity(unit)
        if key not in self._cases:
            case = self._cases[key] = Case(briefing.question(unit))
            stored = self._session.recall(case.question)
            if stored and stored.after is None:
                case.evidence = f"{stored.note} (in the dry run; --no-cache asks again)"
                if not self._is_rehearsal:
                    self._session.forget(case.question)
            else:
                case.answer = stored
        return self._cases[key]

    def _take(self, case: Case, reply: Answer | Failure) -> None:
        if isinstance(reply, Answer) and reply.after is None:
            self._give_up(case, f"the model declined: {reply.note or 'it gave no reason'}")
        elif isinstance(reply, Answer):
            case.answer, case.paths = reply, set()
        elif reply.kind is FailureKind.BAD_REPLY:
            self._complain(case, [Reason("reply", reply.reason)], ())
        elif reply.kind is FailureKind.TRANSPORT:
            case.evidence = f"the model gave no answer: {reply.reason}"
        else:
            case.out_of_budget = reply.kind is FailureKind.BUDGET
            case.evidence = "the model's budget ran out" if case.out_of_budget else "the model could not be used"

    def _keep(self, briefing: Briefing, draft: Draft) -> None:
        for part in draft.parts:
            case = self._case(briefing, part.unit)
            case.paths = {rewrite.path for rewrite in part.rewrites}
            self._session.remember(case.question, part.answer)
        examples = self._examples.setdefault(draft.unit.uses[0].site.rule, [])
        if len(draft.rewrites) == 1 and (example := (draft.unit.text, draft.rewrites[0].after)) not in examples:
            examples.append(example)

    def _reject(self, briefing: Briefing, unit: Unit, reasons: Sequence[Reason]) -> None:
        self._complain(self._case(briefing, unit), reasons, paths_shown(unit, briefing.context(unit)))

    def _complain(self, case: Case, reasons: Sequence[Reason], shown: Sequence[str]) -> None:
        case.rejections += 1
        case.complaint, case.answer = (case.answer, prompt.rejection(reasons, shown)), None
        if case.rejections > MAX_RETRIES:
            self._give_up(case, f"the model's answer was rejected {case.rejections} times: {listed(reasons)}")

    def _give_up(self, case: Case, evidence: str) -> None:
        case.answer, case.evidence = None, evidence
        if self._is_rehearsal:  # or the real run could get an answer that nobody has reviewed
            self._session.remember(case.question, Answer(None, (), evidence))


def _resume(dialogue: Dialogue, reply: Answer | Failure | None) -> Question | Outcome:
    try:
        return dialogue.send(reply) if reply else next(dialogue)
    except StopIteration as end:
        outcome: Outcome = end.value
        return outcome


def _because_of(unit: Unit, evidence: str) -> str:
    if not unit.awaits:
        return evidence
    place = f"{unit.file.path}:{unit.uses[0].site.line}"
    return f"the rewrite makes {unit.awaits[0].name} async, but its caller at {place} does not await it ({evidence})"
