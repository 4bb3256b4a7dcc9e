"""One run's dealings with one model. Every method may be called from any thread."""

import os
import random
import threading
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from runner.model import diagnosis
from runner.model.budget import Account, Budget, Spent, most_input_tokens
from runner.model.dialect import Dialect, adapt, with_less_room, with_more_room
from runner.model.endpoint import Endpoint, find_endpoint
from runner.model.exchange import Answer, Failure, FailureKind, Opinion, Question
from runner.model.parsing import parse_opinion, parse_reply, read_answer
from runner.model.prices import find_price
from runner.model.redaction import presentable
from runner.model.replay import ReplayStore
from runner.model.settings import ModelSettings
from runner.model.wire import Client, Reply, RequestError, Usage

__all__ = ["Answer", "Failure", "FailureKind", "Question", "Session", "Spent"]

BACKOFF_SECONDS = (0.5, 2.0)  # one for each retry
# A server that accepts connections and then fails or hangs every time is as dead as one that refuses them.
LOST_QUESTIONS_IN_A_ROW = 3


class Session:
    def __init__(
        self, settings: ModelSettings, store_dir: Path, say: Callable[[str], None], account: Account | None = None
    ) -> None:
        self._account = account or Account()
        self._settings = settings
        self._say = say
        self._endpoint = find_endpoint(settings, os.environ)
        self._store = ReplayStore(store_dir, settings.name, self._endpoint.public_url)
        self._slots = threading.Semaphore(settings.concurrency)
        self._halted = threading.Event()
        self._lock = threading.RLock()
        # Left unset until the first request, so that a replayed run needs no SDK and no key.
        self._client: Client | None = None
        self._budget: Budget | None = None
        self._dialect = Dialect()
        self._fatal: Failure | None = None
        self._lost_in_a_row = 0
        self._topics_said: set[str] = set()

    @property
    def host(self) -> str:
        return self._endpoint.host

    @property
    def spent(self) -> Spent:
        return self._account.spent

    def ask(self, question: Question) -> Answer | Failure:
        """Send the question. The store is neither read nor written: only the caller knows what it accepts."""
        text = self._text_of_reply(question)
        answer = text if isinstance(text, Failure) else parse_reply(text)
        return replace(answer, note=self._presentable(answer.note)) if isinstance(answer, Answer) else answer

    def ask_opinion(self, question: Question) -> Opinion | Failure:
        text = self._text_of_reply(question)
        opinion = text if isinstance(text, Failure) else parse_opinion(text)
        return replace(opinion, reason=self._presentable(opinion.reason))

    def recall(self, question: Question) -> Answer | None:
        answer = read_answer(self._stored(question))
        return answer if isinstance(answer, Answer) else None

    def recall_opinion(self, question: Question) -> Opinion | None:
        entry = self._stored(question)
        passes, reason = entry.get("passes"), entry.get("reason")
        return Opinion(passes, reason) if isinstance(passes, bool) and isinstance(reason, str) else None

    def remember(self, question: Question, answer: Answer | Opinion) -> None:
        """Store an accepted answer, even without `use_cache`: the next run must replay the latest diff."""
        try:
            self._store.save(question.key, asdict(answer))
        except OSError as error:
            self._say_once("store", f"Answers cannot be stored, so the next run will ask again: {error}")

    def forget(self, question: Question) -> None:
        """Drop a stored answer that turned out to be wrong."""
        try:
            self._store.delete(question.key)
        except OSError as error:
            self._say_once("store", f"A wrong answer stays stored, so run with --no-cache next time: {error}")

    def close(self) -> None:
        """Send nothing more. Questions that wait for a retry return at once."""
        with self._lock:
            self._fatal = self._fatal or Failure(FailureKind.FATAL, "the run ended before the model answered")
            self._halted.set()
            if self._client:
                self._client.close()

    def _stored(self, question: Question) -> dict[str, object]:
        return self._store.load(question.key) if self._settings.use_cache else {}

    def _text_of_reply(self, question: Question) -> str | Failure:
        if self._fatal:
            return self._fatal
        with self._slots:
            started = self._start()
            return started if isinstance(started, Failure) else self._ask(question, *started)

    def _start(self) -> tuple[Client, Budget] | Failure:
        with self._lock:
            if self._fatal:
                return self._fatal
            if self._client and self._budget:
                return self._client, self._budget
            if problem := self._endpoint.problem:
                return self._halt(problem)
            try:
                self._client = _make_client(self._endpoint, self._settings.timeout)
            except Exception as error:  # each HTTP library has its own errors for a bad URL, proxy or CA file
                return self._halt(
                    f"its client cannot start: {self._presentable(str(error))}. Check --base-url and any proxy settings"
                )
            price = find_price(self._endpoint)
            self._budget = Budget(self._settings.max_usd, self._settings.max_tokens, price, self._account)
            if price is None:
                self._say(
                    f"No price is known for {self._endpoint.model}, so --max-usd does not apply: "
                    f"the run is capped at {self._budget.max_tokens:,} tokens (--max-tokens)."
                )
            return self._client, self._budget

    def _ask(self, question: Question, client: Client, budget: Budget) -> str | Failure:
        dialect = first_dialect = self._dialect
        pauses = list(BACKOFF_SECONDS)
        while not isinstance(outcome := self._send(question, dialect, client, budget), Failure):
            if isinstance(outcome, Reply):
                if outcome.truncated:
                    dialect = with_more_room(dialect)
                with self._lock:
                    self._lost_in_a_row = 0
                    if dialect != first_dialect:  # kept only now that it has worked
                        self._dialect = dialect
                return self._read(outcome)
            if diagnosis.is_too_large(outcome) and (shorter := with_less_room(dialect)):
                dialect = shorter
                continue
            reason = diagnosis.describe(outcome, self._endpoint)
            if remedy := diagnosis.remedy_if_fatal(outcome, self._endpoint):
                return self._halt(f"{reason}. {remedy}")
            if diagnosis.may_reject_a_parameter(outcome) and (adapted := adapt(dialect, outcome.detail)):
                dialect = adapted
            elif not diagnosis.is_transient(outcome):
                return Failure(FailureKind.TRANSPORT, reason)
            elif pauses:
                backoff = pauses.pop(0) * random.uniform(0.75, 1.25)
                self._halted.wait(max(backoff, outcome.retry_after or 0))
            else:
                return self._give_up(outcome, reason)
        return outcome

    def _send(
        self, question: Question, dialect: Dialect, client: Client, budget: Budget
    ) -> Reply | RequestError | Failure:
        """One request, under a reservation of its own."""
        wanted = Usage(most_input_tokens(question), dialect.reply_limit)
        reserved = budget.reserve(wanted)
        if reserved is None:
            return self._fatal or self._out_of_budget(budget.shortfall(wanted))
        if self._fatal:
            budget.settle(reserved, None)
            return self._fatal
        used = reserved  # where the real cost cannot be known, the worst case is charged
        try:
            outcome = client.send(question, replace(dialect, reply_limit=reserved.output_tokens))
            if isinstance(outcome, RequestError):
                if not diagnosis.may_be_billed(outcome):
                    used = Usage(0, 0)
                return outcome
            if outcome.usage:
                used = outcome.usage
            else:
                self._say_once(
                    "usage", f"{self.host} reports no token counts, so each request counts as its worst case."
                )
            if outcome.truncated and reserved != wanted:
                return self._out_of_budget(budget.shortfall(wanted))
            return outcome
        except UnicodeEncodeError:
            used = Usage(0, 0)
            return Failure(FailureKind.TRANSPORT, "the code is not valid Unicode, so it cannot be sent")
        except Exception as error:  # the SDKs let some errors through unwrapped, such as that of a closed client
            reason = f"the request to {self.host} failed: {type(error).__name__}: {self._presentable(str(error))}"
            return self._fatal or Failure(FailureKind.TRANSPORT, reason)
        finally:
            budget.settle(reserved, used)

    def _read(self, reply: Reply) -> str | Failure:
        if reply.refused:
            return Failure(FailureKind.BAD_REPLY, f"the model refused: {self._presentable(reply.text) or 'no reason'}")
        if reply.truncated:
            return Failure(FailureKind.BAD_REPLY, "the reply was cut off before its end")
        return reply.text

    def _give_up(self, error: RequestError, reason: str) -> Failure:
        if not error.connected:
            return self._halt(f"{reason}. Check --base-url, and that the server is running")
        with self._lock:
            self._lost_in_a_row += 1
            if self._lost_in_a_row >= LOST_QUESTIONS_IN_A_ROW:
                return self._halt(
                    f"{reason}. That is {self._lost_in_a_row} questions in a row: "
                    "check the server, or allow a slow or busy one more time and fewer requests at once"
                )
        return Failure(FailureKind.TRANSPORT, reason)

    def _halt(self, reason: str) -> Failure:
        with self._lock:
            if self._fatal is None:
                self._fatal = Failure(FailureKind.FATAL, reason)
                self._halted.set()
                self._say(f"The {self._settings.role} cannot be used: {reason}.")
            return self._fatal

    def _out_of_budget(self, reason: str) -> Failure:
        self._say_once("budget", f"Out of budget: {reason}.")
        return Failure(FailureKind.BUDGET, reason)

    def _say_once(self, topic: str, message: str) -> None:
        with self._lock:
            if topic not in self._topics_said:
                self._topics_said.add(topic)
                self._say(message)

    def _presentable(self, text: str) -> str:
        return presentable(text, self._endpoint.secrets)


def _make_client(endpoint: Endpoint, timeout: float) -> Client:
    # Each SDK is slow to import, and most runs need neither.
    if endpoint.provider == "anthropic":
        from runner.model.anthropic_client import AnthropicClient

        return AnthropicClient(endpoint, timeout)
    from runner.model.openai_client import OpenAIClient

    return OpenAIClient(endpoint, timeout)
