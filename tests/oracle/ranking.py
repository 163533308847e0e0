"""Score every document, then sort."""

from collections import Counter
from functools import cached_property
from itertools import chain
from math import log

from tests.oracle import analysis, results, synonyms, typos, words
from tests.oracle.filters import passes

DEFAULTS = {
    "k1": 1.2,
    "b": 0.75,
    "idf": "lucene",
    "case_sensitive": False,
    "formula": "bm25",
    "operator": "or",
    "minimum_match": 1,
    "offset": 0,
    "filter": {},
}


def search(documents, request, further_fields=(), language=None, fold_accents=False, identifiers=False):
    """`documents` are dicts in write order. Returns what the service should, less text and settings."""
    options = words.Options(language, fold_accents, identifiers)
    implied = {"count_repeats": True, "typos": True} if language else {}
    return _Search(documents, DEFAULTS | implied | request, further_fields, options).result()


class _Search:
    def __init__(self, documents, request, further_fields, options):
        self.request, self.options = request, options
        self.has_fields = bool(further_fields)
        known = ["text", *further_fields]
        given = dict([*each.split("^"), 1][:2] for each in request.get("fields", known))
        self.fields = {name: float(given[name]) for name in known if name in given}
        self.passing = [each for each in documents if passes(each.get("metadata", {}), request["filter"])]
        self.counted = self.passing if request.get("statistics") == "filter" else documents
        self.averages = {name: self.average(name) for name in {"text", *self.fields}}
        self.weights = self.query_weights()
        self.sources, self.ceiling_factors = {}, {}
        if request.get("typos") and not request["case_sensitive"]:
            self.repair()
        self._held = {}
        holders = Counter(chain.from_iterable(map(self.held, self.counted)))
        self.df = {term: holders[term] for term in self.weights}
        self.idf = {term: self.inverse_frequency(n) for term, n in self.df.items()}
        self.delta = request.get("delta", {"bm25+": 1.0, "bm25l": 0.5}.get(request["formula"]))

    def analyzed(self, text):
        return words.analyzed(text, self.options, self.request["case_sensitive"])

    def field(self, document, name):
        text = document["text"] if name == "text" else document.get("fields", {}).get(name, "")
        return words.analyzed(text, self.options, self.request["case_sensitive"])

    def tf(self, document, field, term):
        text = self.field(document, field)
        phrases = self.groups[term].phrases.values() if term in self.groups else []
        return text.count(self.stems[term]) + sum(map(text.count_phrase, phrases))

    def held(self, document):
        """The query's terms that the searched fields hold."""
        if id(document) not in self._held:
            self._held[id(document)] = set().union(*(self.held_in(document, field) for field in self.fields))
        return self._held[id(document)]

    def held_in(self, document, field):
        text = self.field(document, field)
        held = {term for term in self.weights if not text.stems.isdisjoint(self.stems[term])}
        for term, group in self.groups.items():
            if term in self.weights and any(map(text.holds, group.phrases.values())):
                held.add(term)
        return held

    def average(self, field):
        lengths = [self.field(each, field).length for each in self.counted]
        lengths = [length for length in lengths if length or field == "text"]
        return sum(lengths) / len(lengths) if lengths else 0.0

    def query_weights(self):
        """A term goes by its first stem. This also sets `stems`, `groups`, `dropped`, `clauses` and more."""
        request = self.request
        query = self.analyzed(request["query"])
        kept, stopped = words.without_stopwords(query, request.get("stopwords", []), self.options)
        emptied = {position for each in stopped for position in range(each.start, each.end)}
        runs = list(synonyms.runs(query, request.get("synonyms", []), self.analyzed, emptied))
        run_of = {
            each: run for each in query.tokens for run in runs if run[0] <= each.start < each.end <= run[1]
        }
        self.dropped = list(dict.fromkeys(each.typed for each in stopped if each not in run_of))
        self.groups = {group.name: group for _, _, group in runs}
        self.stems, term_of = words.united([each for each in kept if each not in run_of])
        self.stems |= {name: group.stems for name, group in self.groups.items()}
        term_of |= {each: group.name for each, (_, _, group) in run_of.items()}
        self.term_of = term_of = {each: term_of[each] for each in query.tokens if each in term_of}
        clauses = {words.clause(word, term_of) for word in query.words if word in term_of}
        counted = {each for each in clauses if each[0][0] in self.groups or not analysis.is_pair(each[0][0])}
        # An alternative of a clause needs one term from each of its sets.
        self.clauses = [[[{term} for term in terms] for terms in clause] for clause in counted or clauses]
        occurrences = dict.fromkeys((run_of.get(each, each)[0], term) for each, term in term_of.items())
        counts = Counter(term for _, term in occurrences)
        weights = {
            term: float(count if request.get("count_repeats") else 1) for term, count in counts.items()
        }
        for text, factor in request.get("term_weights", {}).items():
            for term in weights:
                typed_stems = self.groups[term].typed_stems if term in self.groups else set()
                if self.analyzed(text).count(self.stems[term] | typed_stems):
                    weights[term] *= factor
        return weights

    def count_holders(self, stems):
        return sum(any(self.field(each, name).count(stems) for name in self.fields) for each in self.counted)

    def find_repairs(self):
        """For each unknown term, the word as typed and what replaces it."""
        listed = words.listed_words(self.request.get("stopwords", []), self.options)
        stopwords = {words.without_accents(word, self.options) for word in listed}
        absent = [each for each, term in self.term_of.items() if self.is_absent(term)]
        spared = [each for each in self.term_of if each not in absent or typos.is_piece_with_digit(each)]
        covered = {position for each in spared for position in range(each.start, each.end)}
        absent_parts = {each.start for each in absent if each.end == each.start + 1} - covered
        repairs = {}
        for token in absent:
            word, term = typos.folded(token, self.options), self.term_of[token]
            has_absent_part = absent_parts & set(range(token.start, token.end))
            is_unknown = has_absent_part and typos.is_repairable(word) and word not in stopwords
            if is_unknown and term not in self.groups and term not in repairs:
                texts = [self.field(each, name) for each in self.passing for name in self.fields]
                held = {each.form: each for text in texts for each in text.tokens}.values()
                repairs[term] = (
                    token.typed,
                    typos.guesses(word, held, stopwords, self.count_holders, self.options),
                )
        return {term: repair for term, repair in repairs.items() if repair[1] is not None}

    def is_absent(self, term):
        return not any(self.tf(each, name, term) for each in self.counted for name in self.fields)

    def repair(self):
        repairs = self.find_repairs()
        if all(term in repairs and not repairs[term][1] for term in self.weights):
            return
        known = [term for term in self.weights if term not in repairs]
        weights, full_weights, unions = Counter(), Counter(), {}
        for term, weight in self.weights.items():
            if term not in repairs:
                weights[term] += weight
                full_weights[term] += weight
                continue
            typed, guesses = repairs[term]
            unions[term] = set()
            for name, stems, share in guesses:
                new = next((each for each in reversed(known) if {each, *self.stems[each]} & stems), name)
                if new not in known:
                    known.append(new)
                    self.stems[new] = stems
                weights[new] += weight * 0.7 * share
                full_weights[new] += weight * share
                self.sources.setdefault(new, typed)
                unions[term].add(new)
        self.weights = dict(weights)
        self.ceiling_factors = {term: full_weights[term] / weights[term] for term in weights if weights[term]}
        self.dropped = list(
            dict.fromkeys(self.dropped + [typed for typed, kept in repairs.values() if not kept])
        )
        clauses = [
            [[any_of for (term,) in terms if (any_of := unions.get(term, {term}))] for terms in clause]
            for clause in self.clauses
        ]
        self.clauses = [list(filter(None, clause)) for clause in clauses if any(clause)]

    def inverse_frequency(self, n):
        documents, variant = len(self.counted), self.request["idf"]
        if self.request["formula"] == "tf":
            return 1.0
        if variant == "atire":
            return log(documents / n) if n else 0.0
        return log((variant == "lucene") + (documents - n + 0.5) / (n + 0.5))

    def tf_weight(self, document, tf_by_field):
        formula, k1 = self.request["formula"], self.request["k1"]
        t = 0.0
        for field, weight in self.fields.items():
            if tf := tf_by_field[field]:
                b = self.request.get("field_b", {}).get(field, self.request["b"])
                length = self.field(document, field).length
                norm = 1 if formula in ("tf", "tfidf") else 1 - b + b * (length / self.averages[field])
                t += weight * tf / norm
        if formula in ("tf", "tfidf"):
            return t
        t += self.delta if formula == "bm25l" else 0
        return t * (k1 + 1) / (t + k1) + (self.delta if formula == "bm25+" else 0)

    def matches(self, document):
        return (
            self.held(document)
            and self.satisfies_operator(document)
            and all(self.has_phrase(document, phrase) for phrase in self.phrases("phrases"))
            and not any(self.has_phrase(document, phrase) for phrase in self.phrases("exclude"))
        )

    def satisfies_operator(self, document):
        if self.request["operator"] == "and":
            return any(all(self.satisfied(self.held_in(document, field))) for field in self.fields)
        if self.request["operator"] == "and_cross":
            return all(self.satisfied(self.held(document)))
        least = self.request["minimum_match"]
        return least == 1 or sum(self.satisfied(self.held(document))) >= least

    def satisfied(self, held):
        return [any(all(held & each for each in terms) for terms in clause) for clause in self.clauses]

    def phrases(self, key):
        return [phrase for phrase in map(self.analyzed, self.request.get(key, [])) if phrase.length]

    def has_phrase(self, document, phrase):
        return any(self.field(document, field).holds(phrase) for field in self.fields)

    def hit(self, document):
        score, contributions = 0.0, []
        recency = self.request.get("recency")
        factor = results.recency(document, recency) if recency else 1
        held = self.held(document)
        for term, weight in self.weights.items():
            if term in held:
                by_field = {field: self.tf(document, field, term) for field in self.fields}
                tf_weight = self.tf_weight(document, by_field)
                part = weight * self.idf[term] * tf_weight * factor
                contributions.append(
                    {
                        "term": term,
                        "tf": sum(by_field.values()),
                        "idf": self.idf[term],
                        "tf_weight": tf_weight,
                        "score": part,
                    }
                    | ({"tf_by_field": by_field} if len(by_field) > 1 else {})
                )
                score += part
        return {
            "id": document["id"],
            "score": score,
            "normalized_score": self.normalized(score),
            "length": self.field(document, "text").length,
            "contributions": contributions,
            **({"recency": factor} if recency else {}),
        }

    def by_field(self, key, measure):
        return (
            {} if list(self.fields) == ["text"] else {key: {field: measure(field) for field in self.fields}}
        )

    def completed(self, hit, document):
        """Add what only the hits of the page need."""
        hit |= self.by_field("length_by_field", lambda field: self.field(document, field).length)
        options = self.request.get("context")
        return hit | results.context(document, self.passing, options, self.has_fields) if options else hit

    def normalized(self, score):
        if self.request["formula"] in ("tf", "tfidf"):
            return None
        return min(max(score / self.ceiling, 0), 1) if self.ceiling else 0

    @cached_property
    def ceiling(self):
        limit = self.request["k1"] + 1 + (self.delta if self.request["formula"] == "bm25+" else 0)
        return sum(
            weight * max(self.idf[term], 0) * self.ceiling_factors.get(term, 1) * limit
            for term, weight in self.weights.items()
        )

    def result(self):
        request, ids = self.request, self.request.get("ids")
        hits = [
            self.hit(each)
            for each in self.passing
            if (self.matches(each) if ids is None else each["id"] in ids)
        ]
        if cut_off := request.get("min_normalized_score"):
            hits = [hit for hit in hits if hit["normalized_score"] >= cut_off]
        hits.sort(key=lambda hit: -hit["score"])  # stable, so ties stay in write order
        ranked = [
            {"rank": rank, **hit} for rank, hit in enumerate(results.grouped(hits, self.passing, request), 1)
        ]
        page = ranked[request["offset"] :][: request.get("top_k", 10 if ids is None else len(ids))]
        by_id = {document["id"]: document for document in self.passing}
        found = [by_id[hit["id"]] for hit in hits]
        return {
            "hits": [self.completed(hit, by_id[hit["id"]]) for hit in page],
            "terms": [
                {"term": term, "df": self.df[term], "idf": self.idf[term], "weight": weight}
                | ({"from": self.sources[term]} if term in self.sources else {})
                | ({"synonyms": self.groups[term].members} if term in self.groups else {})
                for term, weight in self.weights.items()
            ],
            "dropped": self.dropped,
            "stats": {"documents": len(self.counted), "avgdl": self.averages["text"]}
            | self.by_field("avgdl_by_field", self.averages.get),
            **({"facets": results.facets(found, request)} if request.get("facets") else {}),
        } | ({"total": len(hits)} if request.get("count") else {})
