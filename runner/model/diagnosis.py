"""What a failed request means: try again, give up on this question, or give up on the model."""

import re

from runner.model.endpoint import Endpoint
from runner.model.redaction import presentable
from runner.model.wire import RequestError

LONGEST_WAIT = 120.0

# Servers disagree on the status for these: 400, 402, 404 and 429 are all in use.
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)
_USAGE_LIMIT = re.compile(r"reached your .{0,30}usage limit|spend.limit", re.IGNORECASE)
_BAD_KEY = re.compile(r"(invalid|incorrect).api.key|api.key.not.valid", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown) model|not a valid model|model not exist", re.IGNORECASE)
_TOO_LARGE = re.compile(r"request.too.large|fewer max_tokens", re.IGNORECASE)


def describe(error: RequestError, endpoint: Endpoint) -> str:
    detail = presentable(error.detail, endpoint.secrets).rstrip(".")
    if not error.connected:
        return f"cannot connect to {endpoint.host}: {detail}"
    if error.status is None:
        return f"no reply from {endpoint.host}: {detail}"
    if error.status < 300:
        return f"{endpoint.host} sent something other than a model's reply: {detail}"
    return f"{endpoint.host} answered HTTP {error.status}: {detail}"


def remedy_if_fatal(error: RequestError, endpoint: Endpoint) -> str | None:
    """The user's next step, if every other request would fail in the same way."""
    status = error.status or 0
    if status in (401, 403) or _BAD_KEY.search(error.detail):
        return f"{'Check' if endpoint.key else 'Set'} {endpoint.key_variable}"
    if status == 402 or _NO_CREDIT.search(error.detail):
        return "Add credit to the account, or choose another model"
    if _USAGE_LIMIT.search(error.detail):
        return "Raise the account's usage limit, or choose another model"
    if status in (404, 405) or _NO_MODEL.search(error.detail):
        return f"Check the model's name ({endpoint.model}) and --base-url, which usually ends in /v1"
    if 300 <= status < 400:
        return "Redirects are not followed: give the final address as --base-url"
    if (error.retry_after or 0) > LONGEST_WAIT:
        return f"It asks for a pause of {error.retry_after:.0f} s: run the command again after that"
    return None


def is_too_large(error: RequestError) -> bool:
    """The reply limit counts against the tokens of a minute at Groq and OpenAI, and against credit at OpenRouter."""
    return error.status == 413 or (error.status in (402, 429) and bool(_TOO_LARGE.search(error.detail)))


def may_reject_a_parameter(error: RequestError) -> bool:
    # 500 too: some local servers report a request they cannot validate as their own failure.
    return error.status in (400, 422, 500, 501)


def is_transient(error: RequestError) -> bool:
    if is_too_large(error):
        return False
    # A gateway may report the failure of the server behind it inside a 200.
    return error.status is None or error.status in (200, 408, 409, 429) or error.status >= 500


def may_be_billed(error: RequestError) -> bool:
    """Whether the model may have done the work, though its reply never came."""
    return error.connected and error.status in (None, 504)
