import operator
import re
from datetime import UTC, datetime

RANGES = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def passes(metadata, filter):
    return all(_clause(metadata, key, value) for key, value in filter.items())


def _clause(metadata, key, value):
    if key in ("$and", "$or"):
        return (all if key == "$and" else any)(passes(metadata, each) for each in value)
    if key == "$not":
        return not passes(metadata, value)
    found = held_under(metadata, key)
    comparisons = value if isinstance(value, dict) else {"$eq": value}
    return all(_compare(found, name, operand) for name, operand in comparisons.items())


def held_under(metadata, key):
    branches = {name: value for name, value in metadata.items() if key.startswith(name)}
    return [each for path, each in _walk(branches, ()) if ".".join(path) == key and path]


def _walk(value, path):
    yield path, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _walk(inner, (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _walk(inner, path)


def _compare(found, name, operand):
    def equals(wanted):
        return any(
            value == wanted and isinstance(value, bool) == isinstance(wanted, bool)
            for value in found or [None]
        )

    if name in RANGES:
        convert = as_date if isinstance(operand, str) else as_number
        return any(
            convert(value) is not None and RANGES[name](convert(value), convert(operand)) for value in found
        )
    return {
        "$eq": lambda: equals(operand),
        "$ne": lambda: not equals(operand),
        "$in": lambda: any(map(equals, operand)),
        "$nin": lambda: not any(map(equals, operand)),
        "$all": lambda: all(map(equals, operand)),
        "$exists": lambda: bool(found) == operand,
        "$contains": lambda: any(isinstance(value, str) and operand in value for value in found),
        "$starts_with": lambda: any(isinstance(value, str) and value.startswith(operand) for value in found),
        "$ends_with": lambda: any(isinstance(value, str) and value.endswith(operand) for value in found),
    }[name]()


def as_number(value):
    return value if type(value) in (int, float) else None


def as_date(value):
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value):
        moment = datetime.fromisoformat(value)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
