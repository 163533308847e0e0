"""Fuse the whole keyword ranking with vector hits, without paging."""

from tests.oracle import ranking, results, words


def fuse(documents, request, vector_hits, alpha, fusion, candidates, further_fields=()):
    """Every hit in order before grouping, with its id, its score and its place in both legs."""
    everything = request | {"offset": 0, "top_k": len(documents)}
    everything |= {"recency": None, "group_by": None, "context": None, "facets": None}
    within = everything.pop("ids", None)

    def search(**changes):
        hits = ranking.search(documents, everything | changes, further_fields)["hits"]
        return [hit for hit in hits if within is None or hit["id"] in within]

    keyword_ranking = {hit["id"]: hit["score"] for hit in search()}
    top = list(keyword_ranking)[:candidates]

    # Operators and the cut-off bind only the keyword ranking. The filter and phrases bind vector hits too.
    written = [document["id"] for document in documents]
    scored = search(ids=with_the_phrases(documents, request, further_fields), min_normalized_score=0)
    vector = {}
    for hit in sorted(vector_hits, key=lambda hit: -hit["score"]):
        if any(each["id"] == hit["id"] for each in scored):
            vector.setdefault(hit["id"], hit["score"])
    keyword = {
        hit["id"]: hit["score"] for hit in scored if hit["contributions"] and hit["id"] in (*top, *vector)
    }

    if fusion == "rrf":
        keyword_shares, vector_shares = reciprocal_ranks(keyword), reciprocal_ranks(vector)
    else:
        keyword_shares, vector_shares = from_zero(keyword), from_last(vector)
    fused = {
        id: (1 - alpha) * keyword_shares.get(id, 0) + alpha * vector_shares.get(id, 0)
        for id in written
        if (alpha < 1 and id in top) or (alpha > 0 and id in vector)
    }
    if recency := request.get("recency"):
        factors = {each["id"]: results.recency(each, recency) for each in documents if each["id"] in fused}
        fused = {id: score * factors[id] for id, score in fused.items()}
    hits = [
        {"id": id, "score": fused[id], "keyword": place(keyword, id), "vector": place(vector, id)}
        for id in sorted(fused, key=lambda id: -fused[id])  # stable, so ties stay in write order
    ]
    lowest = min([0, *fused.values()])
    return hits + [
        {"id": id, "score": lowest, "keyword": place(keyword_ranking, id), "vector": place(vector, id)}
        for id in keyword_ranking
        if alpha < 1 and id not in fused
    ]


def with_the_phrases(documents, request, further_fields):
    """The ids of the documents that `phrases` and `exclude` let through, whether or not they match."""
    search = ranking._Search(documents, ranking.DEFAULTS | request, further_fields, words.Options())
    wanted, excluded = search.phrases("phrases"), search.phrases("exclude")
    return [
        document["id"]
        for document in documents
        if all(search.has_phrase(document, terms) for terms in wanted)
        and not any(search.has_phrase(document, terms) for terms in excluded)
    ]


def place(leg, id):
    return {"rank": list(leg).index(id) + 1, "score": leg[id]} if id in leg else None


def reciprocal_ranks(leg):
    return {id: 1 / (60 + rank) for rank, id in enumerate(leg, 1)}


def from_zero(leg):
    best = max(leg.values(), default=0)
    return {id: score / best for id, score in leg.items()} if best > 0 else from_last(leg)


def from_last(leg):
    low, high = min(leg.values(), default=0), max(leg.values(), default=0)
    return {id: (score - low) / (high - low) if high > low else 1 for id, score in leg.items()}
