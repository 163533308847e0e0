import pytest

from tests.support.api import flaws


def test_a_corpus_is_created_listed_read_and_deleted(api, name):
    created = api.call("POST", "/v1/corpora", {"name": name, "fields": ["title"], "defaults": {"k1": 2}})
    assert created.status_code == 201
    assert (
        created.json()
        == api.ok("GET", f"/v1/corpora/{name}")
        == {
            "name": name,
            "fields": ["title"],
            "analyzer": {"language": None, "fold_accents": False, "identifiers": False},
            "defaults": {"k1": 2},
            "documents": 0,
            "avgdl": 0,
            "index_bytes": 0,
        }
    )
    assert name in [corpus["name"] for corpus in api.ok("GET", "/v1/corpora")["corpora"]]
    assert api.call("POST", "/v1/corpora", {"name": name}).json()["code"] == "corpus_exists"
    assert api.call("DELETE", f"/v1/corpora/{name}").status_code == 204
    assert api.call("GET", f"/v1/corpora/{name}").json()["code"] == "corpus_not_found"


def test_a_corpus_made_again_starts_empty(api, corpus):
    corpus.put(old="fox")
    assert corpus.find("fox") == ["old"]
    api.ok("DELETE", corpus.path)
    api.create(corpus.name).put(new="hen")
    assert corpus.find("fox hen") == ["new"]


@pytest.mark.parametrize("name", ["", ".a", "a b", "a/b", "a\n", "é", "a" * 129, 7])
def test_bad_names_are_refused(api, name):
    assert "/name" in flaws(api.call("POST", "/v1/corpora", {"name": name}))


def test_defaults_merge_and_yield_to_the_request(corpus):
    corpus.change(defaults={"k1": 2, "b": 0.5})
    assert corpus.change(defaults={"idf": "atire", "b": None})["defaults"] == {"k1": 2, "idf": "atire"}
    params = corpus.query("fox", k1=0)["params"]
    assert (params["k1"], params["b"], params["idf"]) == (0, 0.75, "atire")


def test_defaults_that_would_break_every_query_are_refused(api, name):
    corpus = api.create(name, fields=["title"], defaults={"fields": ["title^2"]})
    assert "/defaults/fields" in flaws(api.call("PATCH", corpus.path, {"fields": []}))
    assert "/defaults/top_k" in flaws(api.call("PATCH", corpus.path, {"defaults": {"top_k": 20_000}}))
    assert corpus.info()["fields"] == ["title"]


def test_a_language_brings_its_stemmer_and_stop_words(corpus):
    corpus.put(a="the running cats", b="the owned dog")
    corpus.change(analyzer={"language": "english"})
    assert corpus.find("The cat runs") == ["a"]
    assert corpus.find("The cat runs", stopwords=[]) == ["a", "b"]
    assert corpus.find("the") == ["a", "b"]
    assert corpus.find("cat owned") == ["a", "b"]  # `own` is a stop word, but `owned` is not
    assert corpus.find("cat own") == ["a"]


def test_a_field_that_is_removed_keeps_its_text(api, name):
    corpus = api.create(name, fields=["title"])
    corpus.add({"id": "a", "text": "", "fields": {"title": "fox"}})
    corpus.change(fields=[])
    assert corpus.find("fox") == []
    corpus.change(fields=["title"])
    assert corpus.find("fox") == ["a"]


def test_a_language_without_a_list_reports_no_stop_words(api):
    assert api.score("koira ja kissa", [], analyzer={"language": "finnish"})["params"]["stopwords"] == []
