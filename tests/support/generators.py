"""Random documents and requests, from a seed: drawing each word through Hypothesis is slow."""

from datetime import UTC, datetime

from hypothesis import strategies as st

# Zipf's law over these gives long and short lists, both cases of a word, stems and pairs.
WORDS = [
    *("the", "of", "The", "cat", "run", "Cat", "cats", "running", "北京", "京", "Straße", "STRASSE", "ข้าวผัด"),
    *(f"w{number}" for number in range(150)),
]
_TYPOS = ["catz", "Thhe", "runing", "rnuninng", "stra", "nothing"]
_FREQUENCIES = [1 / (rank + 1) ** 1.2 for rank in range(len(WORDS))]
VALUES = [
    None,
    True,
    False,
    0,
    1,
    1.0,
    -2.5,
    7,
    2**53,
    2**53 + 1,
    "1",
    "",
    "a",
    "ab\nc",
    "aab",
    "2024-05-01",
    "2024-05-01T01:00+02:00",
]
_TEXT_OPERATORS = ("$contains", "$starts_with", "$ends_with")
_BOUNDS = [0, 1, -2.5, 3.5, 2**53, 2.0**53, "2024-05-01", "2024-04-30T23:00:00Z"]

_KEYS = ["a", "tags", "o", "o.k", "n", "t", "absent"]
NOW = "2024-06-01T00:00:00Z"
_NOW_SECONDS = 1_717_200_000

randoms = st.randoms(use_true_random=True)


def text(random, most):
    return " ".join(random.choices(WORDS, _FREQUENCIES, k=random.randint(0, most)))


def document(random, id):
    body = text(random, random.choice([3, 12, 40]))
    if random.random() < 0.01:
        body += f" {random.choice(WORDS[:20])}" * random.randint(250, 300)  # around what a stored tf can hold
    fields = {"title": text(random, 4)} if random.random() < 0.7 else {}
    return {"id": id, "text": body, "fields": fields, "metadata": metadata(random)}


def metadata(random):
    everything = {
        "a": random.choice(VALUES),
        "tags": random.sample(VALUES, random.randint(0, 3)),
        "o": random.choice([{}, {"k": random.choice(VALUES)}, [{"k": 1}, {"k": random.choice(VALUES)}]]),
        "n": random.randint(0, 40),
        "t": moment(random),
    }
    if random.random() < 0.02:
        everything["o.k"] = random.choice(VALUES)  # the same path as the `k` within `o`
    return {key: value for key, value in everything.items() if random.random() < 0.8}


def moment(random):
    """Within the last two years or the next month, as Unix seconds or as an ISO date."""
    seconds = _NOW_SECONDS + 86400 * random.randint(-730, 30)
    return random.choice([seconds, seconds + 0.5, datetime.fromtimestamp(seconds, UTC).date().isoformat()])


def filter(random, depth=2):
    if depth and random.random() < 0.3:
        inner = [filter(random, depth - 1) for _ in range(random.randint(1, 3))]
        return random.choice([{"$and": inner}, {"$or": inner}, {"$not": inner[0]}])
    comparisons = {
        **{name: random.choice(VALUES) for name in ("$eq", "$ne")},
        **{name: random.sample(VALUES, random.randint(0, 6)) for name in ("$in", "$nin")},
        **{name: random.choice(_BOUNDS) for name in ("$gt", "$gte", "$lt", "$lte")},
        "$all": random.sample(VALUES, random.randint(1, 2)),
        "$exists": random.random() < 0.5,
        **{name: random.choice(["", "a", "b", "ab", "\n", "05-01"]) for name in _TEXT_OPERATORS},
    }
    condition = dict(random.sample(sorted(comparisons.items()), random.choice([1, 1, 1, 2])))
    return {
        random.choice(["a", "tags", "o", "o.k", "n", "absent"]): random.choice(
            [condition] * 4 + [random.choice(VALUES)]
        )
    }


def shaping(random):
    """The keys of groups, facets, recency and context."""
    recency = {
        "key": random.choice([*_KEYS, *["t"] * 7]),
        "half_life_days": random.choice([0.01, 7, 180]),
        "weight": random.choice([0, 0.5, 0.9, 1]),
        "now": NOW,
    }
    context = {
        "before": random.randint(0, 3),
        "after": random.randint(0, 1),
        "by": random.choice(_KEYS),
        "order": random.choice(["n", "n", "a"]),
    }
    return [
        {"group_by": random.choice(_KEYS), "group_size": random.choice([1, 1, 3])},
        {"facets": random.sample(_KEYS, 2), "facet_size": random.choice([1, 5, 1000])},
        {"recency": recency},
        {"context": context, "top_k": random.randint(0, 3)},
    ]


def request(random, ids=(), fields=("title",), share=0.2):
    """Each option is present with the chance `share`."""
    searched = random.sample(["text", *fields], random.randint(1, 1 + len(fields)))
    options = {
        "k1": random.choice([0, 0.01, 1000, random.uniform(0, 3)]),
        "b": random.choice([0, 1, random.random()]),
        "idf": random.choice(["lucene", "classic", "atire"]),
        "case_sensitive": True,
        "top_k": random.choice([0, 1, 2, 5, 500]),
        "offset": random.randint(0, 4),
        "formula": random.choice(["bm25+", "bm25l", "tfidf", "tf"]),
        "delta": random.choice([0, random.uniform(0, 2)]),
        "count_repeats": True,
        "term_weights": {text(random, 2): random.choice([0, 0.5, 3]) for _ in range(2)},
        "stopwords": [text(random, 2)],
        "typos": True,
        "synonyms": [[text(random, 2) or "w1" for _ in range(3)] for _ in range(random.randint(1, 2))],
        "fields": [field + random.choice(["", "^2", "^0.3"]) for field in searched],
        "field_b": {searched[0]: random.choice([0, 0.3, 1])},
        "filter": filter(random),
        "statistics": "filter",
        "count": True,
    }
    narrowing = {
        "operator": random.choice(["and", "and_cross"]),
        "minimum_match": random.randint(2, 5),
        "phrases": [text(random, 3)],
        "exclude": [text(random, 2) for _ in range(2)],
        "ids": [*random.sample(ids, min(len(ids), random.randint(0, 30))), "unknown"],
        "min_normalized_score": random.choice([0.05, 0.3, 1]),
    }
    chosen = {key: value for key, value in options.items() if random.random() < share}
    chosen |= {key: value for key, value in narrowing.items() if random.random() < share / 2}
    for keys in shaping(random):
        chosen |= keys if random.random() < share / 2 else {}
    if chosen.get("formula") in ("tf", "tfidf"):
        chosen.pop("min_normalized_score", None)
    words = [*text(random, 6).split(), *random.sample(WORDS, random.randint(0, 2))]
    words += random.sample(_TYPOS, random.randint(0, 2)) if "typos" in chosen else []
    return {"query": " ".join(words), "stopwords": [], "include": ["contributions"], **chosen}
