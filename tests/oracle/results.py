"""Groups, context, facets and recency, one document at a time."""

from collections import Counter
from math import exp2

from tests.oracle.filters import as_date, as_number, held_under


def identity(scalar):
    """Equal for equal values, and in the order of facets. `true` is not 1, but 1.0 is."""
    return (0 if isinstance(scalar, bool) else 2 if isinstance(scalar, str) else 1), scalar


def is_scalar(value):
    return isinstance(value, str | int | float)


def value_of(document, key):
    """The identity of the one scalar that the document holds there, or None."""
    held = held_under(document.get("metadata", {}), key)
    values = set(map(identity, held)) if all(map(is_scalar, held)) else ()
    return values.pop() if len(values) == 1 else None


def grouped(hits, documents, request):
    if request.get("group_by") is None:
        return hits
    by_id, sizes, staying = {document["id"]: document for document in documents}, Counter(), []
    for hit in hits:
        group = value_of(by_id[hit["id"]], request["group_by"]) or hit["id"]
        sizes[group] += 1
        if sizes[group] <= request.get("group_size", 1):
            staying.append(hit)
    return staying


def facets(documents, request):
    def entries(key):
        counts = Counter()
        for document in documents:
            counts.update(
                set(map(identity, filter(is_scalar, held_under(document.get("metadata", {}), key))))
            )
        ranked = sorted(counts, key=lambda value: (-counts[value], value))[: request.get("facet_size", 20)]
        return [{"value": value[1], "count": counts[value]} for value in ranked]

    return {key: entries(key) for key in request["facets"]}


def recency(document, options):
    _, value = value_of(document, options["key"]) or (None, None)
    seconds = as_date(value).timestamp() if as_date(value) else as_number(value)
    if seconds is None:
        return 1 - options["weight"]
    age_in_days = max(0, as_date(options["now"]).timestamp() - seconds) / 86400
    return 1 - options["weight"] + options["weight"] * exp2(-age_in_days / options["half_life_days"])


def context(document, passing, options, has_fields):
    def place(each):
        return as_number((value_of(each, options["order"]) or (None, None))[1])

    def fetched(each):
        fields = {"fields": each.get("fields", {})} if has_fields or each.get("fields") else {}
        return {"id": each["id"], "text": each["text"], **fields, "metadata": each.get("metadata", {})}

    source, own = value_of(document, options["by"]), place(document)
    if source is None or own is None:
        return {"before": [], "after": []}
    siblings = [
        each for each in passing if value_of(each, options["by"]) == source and place(each) is not None
    ]
    siblings.sort(key=place)
    return {
        "before": [fetched(each) for each in siblings if own - options["before"] <= place(each) < own],
        "after": [fetched(each) for each in siblings if own < place(each) <= own + options["after"]],
    }
