"""The parameters that a server accepts, learnt from its complaints: a table of model names would go stale."""

import re
from dataclasses import dataclass, replace

from runner.model.exchange import Question
from runner.model.parsing import FORMAT_INSTRUCTION

SMALLEST_REPLY_LIMIT = 512
LARGEST_REPLY_LIMIT = 32_768

_SCHEMA = re.compile(r"response_format|json_schema|output_config|output.format|structured.output|grammar")
_UNSUPPORTED = re.compile(r"unsupported|not support")
_SYSTEM_ROLE = re.compile(r"system.{0,20}not support|not support.{0,20}system|roles must alternate")
_REPLY_LIMIT = re.compile(r"max_(completion_|new_)?tokens|in the (completion|output)|output tokens")


@dataclass(frozen=True)
class Dialect:
    reply_limit: int = 8192  # a unit is short, but a model's reasoning counts against this too
    schema: bool = True
    temperature: bool = True
    system_role: bool = True
    # The older name goes first. A model that wants the newer one says so, whereas Ollama
    # ignores the newer one in silence, which would leave the reply unbounded.
    limit_parameter: str = "max_tokens"


def adapt(dialect: Dialect, complaint: str) -> Dialect | None:
    """A dialect without what the server complains of, if there is one. Every step is one-way, so this ends."""
    complaint = complaint.lower()
    if dialect.schema and _SCHEMA.search(complaint):
        return replace(dialect, schema=False)
    if dialect.temperature and "temperature" in complaint:
        return replace(dialect, temperature=False)
    if dialect.system_role and _SYSTEM_ROLE.search(complaint):
        return replace(dialect, system_role=False)
    if dialect.limit_parameter == "max_tokens" and "max_tokens" in complaint and _UNSUPPORTED.search(complaint):
        return replace(dialect, limit_parameter="max_completion_tokens")
    return with_less_room(dialect) if _REPLY_LIMIT.search(complaint) else None


def with_less_room(dialect: Dialect) -> Dialect | None:
    if dialect.reply_limit <= SMALLEST_REPLY_LIMIT:
        return None
    return replace(dialect, reply_limit=dialect.reply_limit // 2)


def with_more_room(dialect: Dialect) -> Dialect:
    return replace(dialect, reply_limit=min(2 * dialect.reply_limit, LARGEST_REPLY_LIMIT))


def conversation(question: Question, dialect: Dialect) -> tuple[str | None, list[dict[str, str]]]:
    """The system prompt, unless it has to ride in the first message, and the messages."""
    system = f"{question.system}\n\n{FORMAT_INSTRUCTION}" if question.wants_json else question.system
    messages = [{"role": role, "content": text} for role, text in question.messages]
    if dialect.system_role:
        return system, messages
    messages[0]["content"] = f"{system}\n\n{messages[0]['content']}"
    return None, messages
