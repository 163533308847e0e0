import pytest
from hypothesis import given
from hypothesis import strategies as st

from bm25_service.cli.readers import ReadError, ReadOptions, Source, read_prose
from bm25_service.cli.readers.prose.passages import cut_text

HEADER = "| Key | Meaning |\n|---|---|\n"
ROWS = [f"| k{number} | One. Two. |" for number in range(9)]


def passages(text, limit, name="a.md"):
    source = Source(name, "text", None, content=text.encode())
    return [record.document for record in read_prose(source, ReadOptions(passage_chars=limit))]


def texts(*arguments):
    return [passage["text"] for passage in passages(*arguments)]


def squeezed(*parts):
    return "".join("".join(parts).split())


@given(st.text("ab .\n#>-=`。語"), st.integers(1, 30), st.sampled_from(["a.md", "a.txt", "a.py"]))
def test_passages_fit_and_lose_nothing_but_space(text, limit, name):
    found = texts(f"x\n{text}", limit, name)
    assert all(0 < len(passage) <= limit for passage in found)
    assert squeezed(*found) == squeezed("x", text)


BLOCKS = ["# H", "## H", "### H", "H\n---", "Word. " * 3, "word " * 40, "- a\n- b", HEADER + "\n".join(ROWS)]
BLOCKS += ["```\n" + "# code\n" * 20 + "```", "[link]: /target"]


@given(st.lists(st.sampled_from(BLOCKS), max_size=6), st.integers(60, 200))
def test_headings_stay_with_their_text_and_rows_with_their_header(blocks, limit):
    text = "\n\n".join([*blocks, "End."])
    found = passages(text, limit)
    for passage in found:
        assert len(passage["text"]) <= limit
        assert not passage["text"].endswith(("# H", "H\n---"))
        rows = [line for line in passage["text"].split("\n") if "|" in line and line not in HEADER]
        assert set(rows) <= set(ROWS)
        assert not rows or HEADER in passage["text"]
        first_line = passage["text"].removeprefix(HEADER).split("\n")[0]
        cited = text.split("\n")[passage["metadata"]["line"] - 1]
        assert first_line in cited or cited in HEADER
    without_header = [squeezed(part).replace(squeezed(HEADER), "") for part in (text, *texts(text, limit))]
    assert without_header[0] == "".join(without_header[1:])


@pytest.mark.parametrize(
    ("text", "limit", "expected"),
    [
        ("A first paragraph.\n\nTwo. More of it.", 30, ["A first paragraph.", "Two. More of it."]),
        ("One whole sentence. And another one.", 30, ["One whole sentence.", "And another one."]),
        ("a unbreakable", 12, ["a", "unbreakable"]),
        ("今天天气很好。我们去公园。", 10, ["今天天气很好。", "我们去公园。"]),
    ],
    ids=["paragraph", "sentence", "word", "chinese"],
)
def test_the_cut_falls_at_the_most_natural_break(text, limit, expected):
    assert cut_text(text, limit) == texts(text, limit) == expected


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.md", "# Top\nOne\n## *Mid*\n### `Low`\nTwo\n```\n# no\n```\n<h2>Next</h2>\n\nThree", [1, 3, 9]),
        ("a.rst", "===\nTop\n===\nOne\n\nMid\n===\n\nLow\n---\nTwo\n\nNext\n====\nThree", [1, 6, 13]),
    ],
)
def test_a_passage_knows_its_headings_and_its_line(name, text, lines):
    found = passages(text, 500, f"docs/{name}")
    trails = ["Top", "Top > Mid > Low", "Top > Next"]
    assert [passage["fields"]["title"] for passage in found] == [f"{name} > {trail}" for trail in trails]
    assert [passage["metadata"]["line"] for passage in found] == lines


def test_code_is_cut_between_definitions_and_has_no_headings():
    code = "# A comment.\n\ndef a():\n    pass\n\ndef b():\n\n    return 1 + 2 + 3\n"
    first, second = passages(code, 50, "a.py")
    assert (second["text"], second["metadata"]["line"]) == ("def b():\n\n    return 1 + 2 + 3", 6)
    assert first["fields"] == second["fields"] == {"title": "a.py"}


def test_an_embedded_image_is_not_text():
    assert texts("![A cat](data:image/png;base64,iVBOR+/w0K==) sits", None) == [
        "![A cat](data:image/png;base64,) sits"
    ]


@pytest.mark.parametrize(
    "front_matter",
    [
        "---\ntitle: Cats\nlang: no\nzip: 007\nday: 2024-05-01\ntags: [1, 'true', True]\nline: 9\n---\n",
        '+++\ntitle="Cats"\nlang="no"\nzip="007"\nday=2024-05-01\ntags=[1, "true", true]\nline=9\n+++\n',
    ],
)
def test_front_matter_is_metadata(front_matter):
    [passage] = passages("\ufeff" + f"{front_matter}\nPurr.\n".replace("\n", "\r\n"), 99)
    assert (passage["text"], passage["fields"]) == ("Purr.", {"title": "a.md > Cats"})
    assert passage["metadata"] == {
        "source": "a.md",
        "position": 0,
        "line": 10,
        "title": "Cats",
        "lang": "no",
        "zip": "007",
        "day": "2024-05-01",
        "tags": [1, "true", True],
    }


def test_text_between_two_rules_is_not_front_matter():
    text = "---\nWelcome to the guide.\n\n---\nMore"
    assert texts(text, None) == [text]


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("front_matter", "message"),
    [
        ("a: 1\ntitle: Cats: a guide\n", "a.md, line 3: the front matter is not valid"),
        ("a: 1\na: 2\n", "line 3: .* repeated"),
        pytest.param(ALIASES, "limit of 2,000 values", id="aliases"),
        pytest.param(f"a: {'x' * 20_000}\n", "limit of 16,384 characters", id="long"),
    ],
)
def test_bad_front_matter_is_named(front_matter, message):
    with pytest.raises(ReadError, match=message):
        passages(f"---\n{front_matter}---\ntext", None)
