"""The way of an options object, or of a tag's attributes, as the `Bags` protocol wants it."""

from discover.javascript.assertions import expectation, is_subject, mock_made_for
from discover.javascript.bags.sources import (
    defaults,
    given,
    keys_to,
    made_of,
    parameter,
    props_owner,
    results,
    taken_from,
    typed_by,
    values_in,
)
from discover.javascript.bags.takers import receiving
from discover.javascript.bags.ways import assigned, bag_of, onward, taken
from discover.javascript.documented_keys import documented, documented_in_type, documented_types
from discover.javascript.expressions import expression

__all__ = [
    "HAS_KEYWORDS",
    "assigned",
    "bag_of",
    "defaults",
    "documented",
    "documented_in_type",
    "documented_types",
    "expectation",
    "expression",
    "given",
    "is_subject",
    "keys_to",
    "made_of",
    "mock_made_for",
    "onward",
    "parameter",
    "props_owner",
    "receiving",
    "results",
    "taken",
    "taken_from",
    "typed_by",
    "values_in",
]

HAS_KEYWORDS = False
