"""The way of keywords, as the `Bags` protocol wants it."""

from discover.python.assertions import expectation, is_subject, mock_made_for
from discover.python.bags.sources import (
    defaults,
    given,
    keys_to,
    made_of,
    props_owner,
    results,
    taken_from,
    typed_by,
    values_in,
)
from discover.python.bags.takers import parameter, receiving
from discover.python.bags.ways import assigned, bag_of, onward, taken
from discover.python.docstrings import documented, documented_in_type, documented_types
from discover.python.expressions import expression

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

HAS_KEYWORDS = True
