import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from runner.model.budget import Account, Budget, Spent, most_input_tokens
from runner.model.exchange import Answer, Failure, FailureKind
from runner.model.wire import Usage
from tests.model_server import DISCONNECT, Says, answer, error

GOOD = answer("new()")


def ask_at_once(session, question, times):
    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(session.ask, [question] * times))


def test_spend_is_priced(connect, question):
    session, _ = connect("gpt-4o", answer("new()", usage=(1000, 100)))
    session.ask(question)
    assert str(session.spent) == "1 request, 1,100 tokens, $0.0035"


@pytest.mark.parametrize(
    ("limit", "option"), [({"max_usd": 0.3}, "--max-usd"), ({"max_tokens": 30_000}, "--max-tokens")]
)
def test_concurrent_worst_cases_cannot_overspend(connect, model, question, said, limit, option):
    def use_everything(request):
        return answer("new()", usage=(most_input_tokens(question), request.reply_limit))

    session, server = connect(model, use_everything, concurrency=16, **limit)
    results = ask_at_once(session, question, 16)
    assert session.spent.usd <= limit.get("max_usd", 4)
    assert session.spent.tokens <= limit.get("max_tokens", float("inf"))
    assert results.count(Answer("new()")) == len(server.requests) >= 3
    assert {result.kind for result in results if isinstance(result, Failure)} == {FailureKind.BUDGET}
    [message] = said
    assert option in message


def test_room_for_one_worst_case_serves_many_cheap_requests(connect, model, question):
    session, server = connect(model, GOOD, concurrency=8, max_tokens=12_000)
    assert ask_at_once(session, question, 8) == [Answer("new()")] * 8
    assert {request.reply_limit for request in server.requests} == {8192}


def test_reservation_waits_for_the_one_in_flight(monkeypatch):
    account = Account()
    budget = Budget(4, 1000, None, account)
    first = budget.reserve(Usage(100, 800))
    monkeypatch.setattr(account.settled, "wait", lambda: budget.settle(first, Usage(100, 200)))
    assert budget.reserve(Usage(100, 800)) == Usage(100, 600)


def test_concurrency_is_limited(connect, question):
    pair = threading.Barrier(2, timeout=30)
    active, crowds = [], []

    def in_pairs(request):
        active.append(request)
        pair.wait()
        crowds.append(len(active))
        pair.wait()
        active.pop()
        return GOOD

    session, _ = connect("gpt-4o", in_pairs, concurrency=2)
    assert ask_at_once(session, question, 8) == [Answer("new()")] * 8
    assert max(crowds) == 2


def test_reply_cut_short_by_the_budget_is_a_budget_failure(connect, model, question):
    session, server = connect(model, Says("{", stop="truncated"), max_tokens=most_input_tokens(question) + 300)
    assert session.ask(question).kind is FailureKind.BUDGET
    assert server.requests[0].reply_limit == 300


def test_no_budget_no_request(connect, model, question):
    session, server = connect(model, GOOD, max_usd=0)
    assert session.ask(question).kind is FailureKind.BUDGET
    assert (server.requests, session.spent) == ([], Spent())


@pytest.mark.parametrize("usage", [None, (0, 0)])
def test_missing_usage_is_charged_as_the_worst_case(connect, model, question, said, usage):
    session, _ = connect(model, answer("new()", usage=usage))
    assert ask_at_once(session, question, 2) == [Answer("new()")] * 2
    assert session.spent.tokens == 2 * (most_input_tokens(question) + 8192)
    [message] = said
    assert "no token counts" in message


def test_lost_reply_is_charged_and_an_error_status_is_not(connect, model, question):
    session, _ = connect(model, error(500), DISCONNECT, GOOD)
    session.ask(question)
    assert (session.spent.requests, session.spent.tokens) == (3, most_input_tokens(question) + 8192 + 120)


def test_model_without_a_price_runs_under_a_token_cap(connect, question, said):
    session, _ = connect("home-made", answer("new()", usage=(999_000, 900)))
    assert session.ask(question) == Answer("new()")
    assert session.ask(question).kind is FailureKind.BUDGET
    assert "No price is known for home-made" in said[0]
    assert "1,000,000 tokens" in said[0]
