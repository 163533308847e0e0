import pytest
from hypothesis import given
from hypothesis import strategies as st

from bm25_service.cli.readers.text_files import cut


@given(st.text("ab .\n#。語"), st.integers(1, 30))
def test_passages_fit_and_lose_nothing_but_space(text, limit):
    passages = list(cut(text, limit))
    assert all(0 < len(passage) <= limit for passage in passages) or passages == [""]
    assert "".join("".join(passages).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "limit", "passages"),
    [
        ("Some opening words.\n\n# Next\n\nIts body.", 32, ["Some opening words.", "# Next\n\nIts body."]),
        ("A first paragraph.\n\nTwo. More of it.", 30, ["A first paragraph.", "Two. More of it."]),
        ("One whole sentence. And another one.", 30, ["One whole sentence.", "And another one."]),
        ("a unbreakable", 12, ["a", "unbreakable"]),
        ("今天天气很好。我们去公园。", 10, ["今天天气很好。", "我们去公园。"]),
    ],
    ids=["heading", "paragraph", "sentence", "word", "chinese"],
)
def test_the_cut_falls_at_the_most_natural_break(text, limit, passages):
    assert list(cut(text, limit)) == passages
