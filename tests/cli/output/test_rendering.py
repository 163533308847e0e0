import json

from hypothesis import given
from hypothesis import strategies as st

from bm25_service.cli.output.rendering import render
from bm25_service.cli.output.terminal import json_bytes

CONTRIBUTION = {"term": "reset", "tf": 2, "idf": 0.5, "tf_weight": 1.375, "score": 1.375}


def result(**hit):
    return {
        "hits": [{"rank": 1, "id": "d1", "score": 1.375, "normalized_score": 0.25, "length": 8} | hit],
        "terms": [{"term": "reset", "df": 1, "weight": 2.0}, {"term": "pasword", "df": 0, "weight": 1.0}],
        "dropped": ["The"],
        "stats": {"documents": 3},
        "took_ms": 0.21,
    }


def test_a_hit_shows_what_each_term_adds():
    assert render(
        result(text="Reset it,\nthen reset it.", contributions=[CONTRIBUTION]), 80
    ).splitlines() == [
        "1. d1  score 1.3750  normalized 0.250  length 8",
        "    Reset it, then reset it.",
        "    term   tf  weight     idf  tf_weight   score",
        "    reset   2       2  0.5000     1.3750  1.3750",
        "",
        "1 hit from 3 documents in 0.2 ms",
        "In no document: pasword",
        "Dropped as stop words: The",
    ]


def test_a_baseline_has_no_normalized_score():
    assert "normalized" not in render(result(normalized_score=None), 80)


def test_tf_is_split_by_field():
    contribution = CONTRIBUTION | {"tf_by_field": {"title": 1, "text": 1}}
    assert "title 1, text 1" in render(result(contributions=[contribution]), 80)


def test_the_best_passage_stands_in_for_the_start_of_the_text():
    shown = render(result(text="far away", highlights={"text": {"passage": {"text": "reset here"}}}), 80)
    assert shown.splitlines()[1] == "    reset here"


def test_wide_characters_are_cut_to_the_terminal():
    assert render(result(text="語" * 50), 15).splitlines()[1] == "    語語語語語…"


def test_no_control_character_reaches_the_terminal():
    text = "\x1b[2J\x9b\x07\u202e"
    shown = render(result(id=text, text=text, fields={text: text}, metadata={text: text}), 200)
    assert shown.replace("\n", "").isprintable()
    assert "\\u001b[2J" in shown


@given(st.text())
def test_escaped_json_keeps_its_meaning(text):
    line = json_bytes({"text": text}).decode()
    assert json.loads(line) == {"text": text}
    assert len(line.splitlines()) == 1
