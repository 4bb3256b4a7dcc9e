"""Limits on spending that hold under concurrency: a request's worst case is set aside before it is sent."""

import threading
from bisect import bisect_left
from dataclasses import dataclass
from pathlib import Path

from runner.model.exchange import Question
from runner.model.prices import Price
from runner.model.spending import Spending, save_spending
from runner.model.wire import Usage

UNPRICED_TOKEN_CAP = 1_000_000
SHORTEST_USEFUL_REPLY = 128
# What we and the server add: the format instruction, the schema and the chat template.
_TOKENS_PER_REQUEST = 600
_TOKENS_PER_MESSAGE = 8


@dataclass(frozen=True)
class Spent:
    requests: int = 0
    tokens: int = 0
    usd: float = 0.0  # stays 0 for a model with no price

    def __add__(self, other: "Spent") -> "Spent":
        return Spent(self.requests + other.requests, self.tokens + other.tokens, self.usd + other.usd)

    def __str__(self) -> str:
        counts = f"{self.requests} request{'' if self.requests == 1 else 's'}, {self.tokens:,} tokens"
        return f"{counts}, ${self.usd:.4f}" if self.usd else counts


def most_input_tokens(question: Question) -> int:
    """A bound that needs no tokenizer: a token is at least one byte."""
    texts = (question.system, *(text for _, text in question.messages))
    return _TOKENS_PER_REQUEST + sum(_TOKENS_PER_MESSAGE + len(text.encode(errors="replace")) for text in texts)


class Account:
    """What a run has spent and set aside, whichever of its models it went to."""

    def __init__(self, file: Path | None = None) -> None:
        self._file = file
        self._token_limit: int | None = None
        self.spent = Spent()
        self.in_flight: list[Spent] = []
        self.settled = threading.Condition()

    def save(self, token_limit: int | None) -> None:
        self._token_limit = token_limit or self._token_limit
        most = sum(self.in_flight, self.spent)
        if self._file:
            save_spending(self._file, Spending(most.usd, most.tokens, self._token_limit))


class Budget:
    """The run's limits, at one model's prices."""

    def __init__(self, max_usd: float, max_tokens: int | None, price: Price | None, account: Account) -> None:
        self.max_usd = max_usd
        self.max_tokens = UNPRICED_TOKEN_CAP if price is None and max_tokens is None else max_tokens
        self._price = price
        self._account = account

    def reserve(self, wanted: Usage) -> Usage | None:
        """Set aside `wanted`, with a shorter reply if that is all the run has left; None if not even that.

        Requests in flight mostly hand back the better part of their reservations, so they
        are a reason to wait, never a reason to shorten or refuse.
        """
        account = self._account
        with account.settled:
            while granted := self._affordable(wanted):
                if self._allows(sum(account.in_flight, account.spent + self._cost(granted))):
                    account.in_flight.append(self._cost(granted))
                    account.save(self.max_tokens)
                    return granted
                account.settled.wait()
            return None

    def settle(self, reserved: Usage, used: Usage | None) -> None:
        """`used` is None for a request that was never sent."""
        account = self._account
        with account.settled:
            account.in_flight.remove(self._cost(reserved))
            if used:
                account.spent += self._cost(used)
            account.save(self.max_tokens)
            account.settled.notify_all()

    def shortfall(self, wanted: Usage) -> str:
        """Which limit keeps `wanted` from being granted whole, and what to do about it."""
        if self.max_tokens is not None and (self._account.spent + self._cost(wanted)).tokens > self.max_tokens:
            limit, option = f"{self.max_tokens:,} tokens", "--max-tokens"
        else:
            limit, option = f"${self.max_usd:g}", "--max-usd"
        return f"what is left of the budget of {limit} does not cover the request. Raise {option} to go on"

    def _affordable(self, wanted: Usage) -> Usage | None:
        def too_dear(output_tokens: int) -> bool:
            return not self._allows(self._account.spent + self._cost(Usage(wanted.input_tokens, output_tokens)))

        if not too_dear(wanted.output_tokens):
            return wanted
        # Prices come in tiers, so the longest reply is searched for, not computed.
        longest = bisect_left(range(wanted.output_tokens), True, key=too_dear) - 1
        return Usage(wanted.input_tokens, longest) if longest >= SHORTEST_USEFUL_REPLY else None

    def _cost(self, usage: Usage) -> Spent:
        return Spent(1, usage.input_tokens + usage.output_tokens, self._price(usage) if self._price else 0.0)

    def _allows(self, total: Spent) -> bool:
        return total.usd <= self.max_usd and (self.max_tokens is None or total.tokens <= self.max_tokens)
