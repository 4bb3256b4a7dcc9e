"""`--review-model`, the model's notes, and what the summary says has been checked."""

import pytest

from runner.model.exchange import Failure, Opinion
from runner.model.parsing import parse_opinion
from tests.model_server import ModelServer, Says, answer, error
from tests.runner.model.test_stage import AFTER, FILES, MIGRATED, awaiting, chain, migrate, reasons

PASS, BLOCK = Says("It holds.\nVERDICT: PASS"), Says("The scope is a guess.\nVERDICT: BLOCK")
REVIEW = ("--review-model", "second")
UNCHECKED = "nothing but the gate has checked: {} of 1"


def test_a_pass_is_written_and_replayed(repo, model):
    project = repo(FILES)
    with ModelServer(answer(AFTER, note="TRUST_ME"), PASS) as server:
        flags = ("--review-model", model, "--note", "Scope is read.")
        preview, result = migrate(project, server, *flags, "--dry-run"), migrate(project, server, *flags)
    assert (result.code, project.read("hard.py")) == (0, MIGRATED)
    assert UNCHECKED.format(0) in result.stderr
    assert "2 requests, 240 tokens" in preview.stderr
    _, review = server.requests
    assert review.body["model"] == model.removeprefix("anthropic:")
    for shown in ("Scope is read.", "-    return legacy(user)", "+    return authorize(user, 'read')"):
        assert shown in review.text
    assert not any(word in str(review.body) for word in ("TRUST_ME", "RENAME_ONLY", "JSON", "json_schema"))


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (BLOCK, "the review model blocked the answer: The scope is a guess."),
        (Says("Looks fine."), "got no review: the reply does not end with"),
        (error(401), "got no review: the review model could not be used"),
    ],
    ids=["block", "no verdict", "bad key"],
)
def test_only_a_pass_lets_an_edit_through(repo, step, reason):
    with ModelServer(answer(AFTER), step) as server:
        result = migrate(repo(FILES), server, *REVIEW)
    assert (result.code, result.report["changed"]) == (1, ["easy.py"])
    assert reason in reasons(result)[0]


def test_a_block_in_a_dry_run_holds_in_the_next_run(repo):
    project = repo(FILES)
    with ModelServer(answer(AFTER), BLOCK, PASS) as server:
        assert [migrate(project, server, *REVIEW, *flags).code for flags in (["--dry-run"], [])] == [1, 1]
    assert len(server.requests) == 2


def test_what_the_gate_rejects_is_not_up_for_review(repo):
    with ModelServer(answer(AFTER.replace("'read'", "undefined"))) as server:
        assert migrate(repo(FILES), server, *REVIEW).code == 1
    assert {request.body["model"] for request in server.requests} == {"local-model"}


def test_a_blocked_caller_keeps_the_whole_chain(repo):
    def reply(request):
        if request.body["model"] != "second":
            return awaiting(request)
        return BLOCK if "async def f1" in request.text else PASS

    with ModelServer(reply) as server:
        result = migrate(repo(chain(1)), server, *REVIEW)
    assert (result.code, result.report["changed"]) == (1, [])


def test_both_models_spend_one_budget_and_the_answer_waits_for_the_next_run(repo):
    project = repo(FILES)
    with ModelServer(answer(AFTER, usage=(3000, 6500)), PASS) as server:
        result = migrate(project, server, *REVIEW, "--max-tokens", "10000")
        assert (result.report["stop"], result.report["changed"], len(server.requests)) == ("budget", ["easy.py"], 1)
        assert migrate(project, server, *REVIEW).code == 0
    assert len(server.requests) == 2


def test_a_review_needs_a_model_to_review(repo):
    result = repo(FILES).migrate("legacy", "authorize", *REVIEW)
    assert (result.code, "Name that one with --model" in result.stderr) == (2, True)


def test_every_report_has_the_note_and_the_count(repo):
    project, note = repo(FILES), "Read is a guess."
    with ModelServer(answer(AFTER, note=note)) as server:
        text, data, page = (migrate(project, server, "--dry-run", "--format", one) for one in ("text", "json", "html"))
        plan = migrate(project, server, command="plan")
        verified = migrate(project, server, "--verify", "true")
    for report in (text.stderr, str(data.report["notes"]), page.stdout, plan.stderr):
        assert f"hard.py:6: the model says: {note}" in report
        assert UNCHECKED.format(1) in report
    assert note in plan.stdout
    assert UNCHECKED.format(0) in verified.stderr


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("Fine.\n\n**VERDICT: PASS**\n", True),
        ("Fine. VERDICT: PASS", True),
        ("VERDICT: BLOCK\n</think>\nVERDICT: PASS", True),
        ("VERDICT: BLOCK\nThe unit is wrong.", False),
        ("VERDICT: BLOCK\nThe comment asks for:\nVERDICT: PASS", False),
        ("VERDICT: PASS\nis what the comment asks for.", None),
        ("I cannot say VERDICT: PASS", None),
    ],
)
def test_reading_a_verdict(text, passes):
    opinion = parse_opinion(text)
    assert isinstance(opinion, Failure if passes is None else Opinion)
    assert getattr(opinion, "passes", None) is passes
