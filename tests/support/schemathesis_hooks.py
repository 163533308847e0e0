"""Every check runs. A schema-valid request may be refused only for these rules, which no schema can state."""

import json
import re

import schemathesis
from schemathesis.openapi.checks import RejectedPositiveData

from bm25_service.process import relax_garbage_collector

relax_garbage_collector()  # generating requests makes millions of short-lived objects

BEYOND_THE_SCHEMA = re.compile(
    "|".join(
        [
            r"There is no field|The corpus has no field|is listed twice|See `rank_fields`",  # stored data
            r"Is not of this corpus|Must be another corpus",  # a made-up cursor, or the name in the path
            r"has no normalized score|with a weight from",  # another key, or a number in a string
            r"Is needed for this operator|which only `in` and|such as Unix seconds",  # Dify's values
            r"Must be an ISO date or time, such as|Needs judgments with",  # the calendar, or another key
            r"that holds a word",  # which takes Unicode's classes of characters
            r"Needs `(group_by|facets)`|set `fusion` to `rrf`",  # which a corpus's defaults may give
            r"\(BM25_MAX_\w+\)|does not fit 64 bits|too large",  # limits, most of which are settings
        ]
    )
)


@schemathesis.serializer("application/x-ndjson")
def as_one_line(context, value):
    return value if isinstance(value, bytes) else json.dumps(value).encode() + b"\n"


@schemathesis.hook
def filter_failure(context, failure, case, response):
    return not (isinstance(failure, RejectedPositiveData) and BEYOND_THE_SCHEMA.search(response.text))
