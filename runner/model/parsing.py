"""The shape of an answer, and how to find one in what a model wrote."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from runner.model.exchange import Answer, Edit, Failure, FailureKind, Opinion


def _object_of(**properties: object) -> dict[str, object]:
    """Both providers' strict modes want every property required and no others allowed."""
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


_STRING = {"type": "string"}
_STRINGS = {"type": "array", "items": _STRING}
ANSWER_SCHEMA = _object_of(
    after={"anyOf": [_STRING, {"type": "null"}]},
    imports=_STRINGS,
    note=_STRING,
    edits={"type": "array", "items": _object_of(path=_STRING, before=_STRING, after=_STRING, imports=_STRINGS)},
)
# Said in words as well, because some servers take a schema and ignore it.
FORMAT_INSTRUCTION = (
    'Reply with one JSON object and nothing else. Its keys are "after" (a string, or null), '
    '"imports" (a list of strings), "note" (a string) and "edits" (a list of objects, often empty).'
)

_LEADING_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_THOUGHTS_END = "</think>"
_OBJECT_START = re.compile(r'\{\s*"')
_FENCED = re.compile(r"\s*```[\w+-]*[ \t]*\r?\n(.*?)\r?\n[ \t]*```\s*", re.DOTALL)
_VERDICT = re.compile(
    r"(?:^|(?<=[.!] ))[#*_` ]*VERDICT[*_ ]*:[*_ ]*(PASS|BLOCK)[*_`. ]*\r?$", re.MULTILINE | re.IGNORECASE
)
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_reply(text: str) -> Answer | Failure:
    """Take the answer from bare JSON, a fenced block or the middle of prose."""
    objects = (fields for fields, _ in _objects_in(without_thoughts(text)))
    # An object with a "path" and a "before" is one edit out of a broken answer.
    candidates = {
        read_answer(fields) for fields in objects if "after" in fields and not {"path", "before"} <= fields.keys()
    }
    if len(candidates) > 1:
        # One of them may be quoted from the source file, so there is no safe way to choose.
        return _malformed("the reply holds several different answers; give exactly one")
    if not candidates:
        return _malformed('the reply holds no JSON object with the keys "after", "imports" and "note"')
    return candidates.pop()


def parse_opinion(text: str) -> Opinion | Failure:
    """A pass has to be the reply's last word and its only verdict: one further up may be quoted from the code."""
    text = without_thoughts(text).strip()
    verdicts = list(_VERDICT.finditer(text))
    reason = _VERDICT.sub("", text).strip()
    if any(verdict[1].upper() == "BLOCK" for verdict in verdicts):
        return Opinion(False, reason)
    if verdicts and verdicts[-1].end() == len(text):
        return Opinion(True, reason)
    return _malformed("the reply does not end with `VERDICT: PASS` or `VERDICT: BLOCK`")


def without_thoughts(text: str) -> str:
    """Some chat templates put `<think>` in the prompt, so the reply holds only the closing tag."""
    if _LEADING_THOUGHTS.match(text):
        return _LEADING_THOUGHTS.sub("", text)
    if _THOUGHTS_END not in text:
        return text
    objects = [span for _, span in _objects_in(text)]  # in one of these, the tag is the user's code
    ends = (tag.end() for tag in re.finditer(_THOUGHTS_END, text) if not any(tag.start() in span for span in objects))
    return text[next(ends, 0) :]


def read_answer(fields: dict[str, object]) -> Answer | Failure:
    after, note, edits = fields.get("after", ""), fields.get("note") or "", fields.get("edits") or []
    if isinstance(after, str) and (fenced := _FENCED.fullmatch(after)):
        after = fenced[1]
    if not (after is None or (isinstance(after, str) and after.strip())):
        return _malformed('"after" must be the rewritten code as one string, or null')
    if (imports := _imports_in(fields)) is None:
        return _malformed('"imports" must be a list of strings')
    if not isinstance(note, str):
        return _malformed('"note" must be a string')
    if not isinstance(edits, list) or not all(map(_read_edit, edits)):
        return _malformed('"edits" must be a list of objects with the strings "path", "before" and "after"')
    if _SURROGATE.search(json.dumps([after, imports, edits], ensure_ascii=False)):
        return _malformed("the code holds half of a surrogate pair, which no file can store")
    return Answer(after, imports, note, tuple(filter(None, map(_read_edit, edits))))


def _read_edit(fields: object) -> Edit | None:
    match fields:
        case {"path": str(path), "before": str(before), "after": str(after), **rest} if before.strip():
            imports = _imports_in(rest)
            return None if imports is None else Edit(path, before, after, imports)
    return None


def _imports_in(fields: Mapping[Any, object]) -> tuple[str, ...] | None:
    imports = fields.get("imports") or []
    if not isinstance(imports, list) or not all(isinstance(line, str) for line in imports):
        return None
    return tuple(line.strip() for line in imports if line.strip())


def _objects_in(text: str) -> Iterator[tuple[dict[str, object], range]]:
    decoder = json.JSONDecoder(strict=False)  # small models put real line breaks in strings
    position = 0
    while opening := _OBJECT_START.search(text, position):
        try:
            fields, position = decoder.raw_decode(text, opening.start())
        except ValueError:
            position = opening.end()
        except RecursionError:
            return
        else:
            yield fields, range(opening.start(), position)


def _malformed(reason: str) -> Failure:
    return Failure(FailureKind.BAD_REPLY, reason)
