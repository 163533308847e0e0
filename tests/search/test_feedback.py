import pytest


@pytest.fixture
def cars(api, name):
    corpus = api.create(name, analyzer={"language": "english"})
    corpus.add(
        {"id": "both", "text": "the car is an automobile", "metadata": {"open": True}},
        {"id": "other", "text": "an automobile show", "metadata": {"open": True}},
        {"id": "closed", "text": "car secrets", "metadata": {"open": False}},
        {"id": "off", "text": "the hen", "metadata": {"open": True}},
    )
    return corpus


def test_it_finds_other_wording_and_shows_how(cars):
    assert cars.find("car") == ["closed", "both"]
    result = cars.query("car", feedback={"weight": 0.25})
    weights = {term["term"]: term["weight"] for term in result["terms"]}
    assert list(weights) == ["car", "secret", "automobil"]  # and no stop word
    assert (weights["car"], sum(weights.values())) == pytest.approx((0.75, 1))
    assert [each["term"] for each in result["hits"][-1]["contributions"]] == ["automobil"]


def test_it_reads_only_documents_that_pass_the_filter(cars):
    terms = cars.query("car", feedback={}, filter={"open": True})["terms"]
    assert [term["term"] for term in terms] == ["car", "automobil"]


def test_operators_count_the_querys_own_terms(cars):
    assert sorted(cars.find("car", feedback={}, operator="and")) == ["both", "closed"]


def test_a_request_can_turn_a_default_off_and_no_hits_mean_no_terms(cars):
    cars.change(defaults={"feedback": {"terms": 1}})
    assert [
        len(cars.query(text, **options)["terms"])
        for text, options in (("car", {}), ("car", {"feedback": None}), ("zebra", {}))
    ] == [2, 1, 1]


def test_it_adds_no_function_words_without_a_language_either(corpus):
    corpus.put(a="the password of the user")
    assert [term["term"] for term in corpus.query("password", feedback={})["terms"]] == ["password", "user"]
