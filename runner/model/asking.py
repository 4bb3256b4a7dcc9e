"""Getting an answer that passes the gate for each unit: from the store, or from the model, with second tries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from codemods.gate.units import Unit
from codemods.gate.verdict import Verdict, judge, listed
from discover.symbols import Symbol
from runner.loop import Migration
from runner.model import prompt
from runner.model.exchange import Answer, Failure, FailureKind, Question
from runner.model.reviewing import Reviewer, review_question
from runner.model.session import Session
from runner.model.threads import Requests
from runner.plan.answering import Settled, place_of
from runner.reports.terminal import counted, say

MAX_UNITS_A_PASS = 200
MAX_RETRIES = 2
ONLY_RENAMES = "it only changes the name, which is not enough here"


@dataclass
class Case:
    """All that a run has learnt about one unit. It outlives a pass and a replan, so nothing is asked twice."""

    question: Question
    answer: Answer | None = None  # the latest one that passed the gate
    evidence: str = ""  # why there is none, once that is final
    out_of_budget: bool = False
    complaint: tuple[Answer | None, str] | None = None  # what the next question has to say about the last answer
    rejections: int = 0
    blames: list[str] = field(default_factory=list)


class Asker:
    def __init__(
        self, session: Session, reviewer: Reviewer | None, concurrency: int, allow_restructure: bool, is_rehearsal: bool
    ) -> None:
        self._session, self._reviewer, self._concurrency = session, reviewer, concurrency
        self._allow_restructure, self._is_rehearsal = allow_restructure, is_rehearsal
        self._cases: dict[tuple[str, str, tuple[Symbol, ...]], Case] = {}
        self._examples: dict[int, list[tuple[str, str]]] = {}  # by rule
        self._asked: dict[int, int] = {}  # how many units, by pass

    def blame(self, failures: Mapping[str, str]) -> None:
        """Take back the answers in the files that a verification has blamed."""
        for (path, _, _), case in self._cases.items():
            output = failures.get(path)
            if output is None and case.blames:  # verification has given up on the file, so the last answer failed too
                self._session.forget(case.question)
            elif output is not None and case.answer and output not in case.blames:
                self._session.forget(case.question)
                case.blames.append(output)
                case.complaint, case.answer = (case.answer, prompt.failed_check(output)), None
                if len(case.blames) > MAX_RETRIES:
                    case.evidence = f"each of the model's {len(case.blames)} answers failed --verify"

    def answer(self, migration: Migration, units: Sequence[Unit]) -> list[Settled]:
        cases = [self._case(migration, unit) for unit in units]
        # Units that read the same, in one file, share a case.
        unknown = {
            id(case): (unit, case)
            for unit, case in zip(units, cases, strict=True)
            if not case.answer and not case.evidence
        }
        room = MAX_UNITS_A_PASS - self._asked.get(migration.passes, 0)
        if batch := list(unknown.values())[:room]:
            self._asked[migration.passes] = self._asked.get(migration.passes, 0) + len(batch)
            self._ask_all(migration, batch)
        settled = [self._settled(migration, unit, case) for unit, case in zip(units, cases, strict=True)]
        if self._reviewer is None:
            return settled
        questions = {
            index: review_question(migration, units[index], one.verdict)
            for index, one in enumerate(settled)
            if one.verdict
        }
        for index, opinion in zip(questions, self._reviewer.opinions([*questions.values()]), strict=True):
            if isinstance(opinion, Failure):  # the answer stays stored, so the next run pays only for the review
                settled[index] = Settled(evidence=f"the model's answer got no review: {opinion.reason}")
                if opinion.kind is FailureKind.BUDGET:
                    migration.stop = "budget"
            elif not opinion.passes:
                self._session.forget(cases[index].question)
                self._give_up(cases[index], f"the review model blocked the answer: {opinion.reason or 'no reason'}")
                settled[index] = Settled(evidence=cases[index].evidence)
        return settled

    def _case(self, migration: Migration, unit: Unit) -> Case:
        key = (unit.file.path, unit.text, unit.awaits)
        if key not in self._cases:
            case = self._cases[key] = Case(prompt.first_question(migration.resolvers[unit.language], unit))
            stored = self._session.recall(case.question)
            if stored and stored.after is None:
                case.evidence = f"{stored.note} (in the dry run; --no-cache asks again)"
                if not self._is_rehearsal:
                    self._session.forget(case.question)
            elif stored and not self._judge(migration, unit, stored).problems:
                case.answer = stored
        return self._cases[key]

    def _judge(self, migration: Migration, unit: Unit, answer: Answer) -> Verdict:
        verdict = judge(migration.resolvers, unit, answer.after or "", answer.imports, self._allow_restructure)
        # The user has said that the meaning differs. Where it does not, a run without the flag renames for free.
        if verdict.only_renames and migration.policy.refactor_all:
            return verdict._replace(problems=(*verdict.problems, ONLY_RENAMES))
        return verdict

    def _settled(self, migration: Migration, unit: Unit, case: Case) -> Settled:
        if case.out_of_budget:
            migration.stop = "budget"
        if case.answer is None:
            return Settled(evidence=case.evidence or f"the model gets at most {MAX_UNITS_A_PASS} units in a pass")
        verdict = self._judge(migration, unit, case.answer)
        if verdict.problems:
            return Settled(evidence=f"the model's answer was rejected: {listed(verdict.problems)}")
        return Settled(verdict, "", "model", case.answer.imports, case.answer.note)

    def _ask_all(self, migration: Migration, batch: list[tuple[Unit, Case]]) -> None:
        say(f"Sending {counted(len(batch), 'unit')} to {self._session.host}.")
        requests, done = Requests(self._concurrency, batch), 0
        for (unit, case), reply in requests.replies(lambda pair: self._question(migration, *pair), self._session.ask):
            outcome = self._take(migration, unit, case, reply)
            if case.answer or case.evidence:
                done += 1
            else:
                requests.repeat((unit, case))
            if outcome:
                say(f"  [{done}/{len(batch)}] {place_of(migration, unit)}: {outcome} ({self._session.spent})")

    def _question(self, migration: Migration, unit: Unit, case: Case) -> Question:
        examples = self._examples.get(unit.uses[0].site.rule, []) if unit.moves else []
        others = [pair for pair in examples if pair[0] != unit.text]
        question = prompt.first_question(migration.resolvers[unit.language], unit, others)
        return prompt.again(question, *case.complaint) if case.complaint else question

    def _take(self, migration: Migration, unit: Unit, case: Case, reply: Answer | Failure) -> str:
        """Note what the reply means for the case. Returns a word for the progress line, unless all has been said."""
        if isinstance(reply, Failure) and reply.kind is not FailureKind.BAD_REPLY:
            case.out_of_budget = reply.kind is FailureKind.BUDGET
            if reply.kind is FailureKind.TRANSPORT:
                case.evidence = f"the model gave no answer: {reply.reason}"
                return "no answer"
            case.evidence = "the model's budget ran out" if case.out_of_budget else "the model could not be used"
            return ""
        if isinstance(reply, Answer) and reply.after is None:
            self._give_up(case, f"the model declined: {reply.note or 'it gave no reason'}")
            return "declined"
        verdict = Verdict((reply.reason,)) if isinstance(reply, Failure) else self._judge(migration, unit, reply)
        if isinstance(reply, Answer) and not verdict.problems:
            case.answer = reply
            self._session.remember(case.question, reply)
            if unit.moves:
                self._examples.setdefault(unit.uses[0].site.rule, []).append((unit.text, verdict.text))
            return "accepted"
        case.rejections += 1
        case.complaint = (reply if isinstance(reply, Answer) else None, prompt.rejection(verdict.problems))
        if case.rejections > MAX_RETRIES:
            self._give_up(case, f"the model's answer was rejected {case.rejections} times: {listed(verdict.problems)}")
        return "rejected"

    def _give_up(self, case: Case, evidence: str) -> None:
        case.answer, case.evidence = None, evidence
        if self._is_rehearsal:  # or the real run could get an answer that nobody has reviewed
            self._session.remember(case.question, Answer(None, (), evidence))
