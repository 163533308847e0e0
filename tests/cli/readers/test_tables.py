import pytest

from bm25_service.cli.readers import ReadError
from tests.cli.conftest import documents_in

CLEAN = 'id,text,zip\n1,"red, ""ripe""\napple",007\n2,pear,\n'
SEMICOLONS = 'id;text;zip\n1;"red, ""ripe""\napple";007\n2;pear;\n'
SAVED_AS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "separator line": "sep=;\n" + SEMICOLONS,
    "padded": SEMICOLONS.replace(";", "; "),
    "header case": CLEAN.replace("id,text,zip", "ID,Text ,ZIP"),
    "empty rows": "\n" + CLEAN.replace("2,", ",,\n\n2,") + ",,\n",
    "title": "Fruit in stock,,\n\n" + CLEAN,
    "empty last column": CLEAN.replace("zip", "zip,").replace("007", "007,"),
    "repeated header": CLEAN.replace("2,", "id,text,zip\n2,"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_same_documents(write, form):
    assert documents_in(write("d.csv", SAVED_AS[form])) == [
        {"id": "1", "text": 'red, "ripe"\napple', "metadata": {"zip": "007"}},
        {"id": "2", "text": "pear", "metadata": {"zip": ""}},
    ]


def test_lines_above_the_header_are_reported(write, capsys):
    documents_in(write("d.csv", SAVED_AS["title"]))
    assert "passed over 2 lines above the header" in capsys.readouterr().err


def test_options_name_the_columns(write):
    path = write("d.tsv", "SKU\tbody\tTITLE\tYear\ns\tb\tt\t2020\n")
    read_options = {
        "id_column": "sku",
        "text_column": "Body",
        "fields": ("Title",),
        "json_columns": ("year",),
    }
    assert documents_in(path, **read_options) == [
        {"id": "s", "text": "b", "fields": {"Title": "t"}, "metadata": {"year": 2020}}
    ]


def test_columns_that_look_like_numbers_are_named(write, capsys):
    path = write("d.csv", "id,text,year,zip,size,price\n1,2,2020,007,3,1.5\n2,3,,123,XL,2\n")
    documents_in(path, json_columns=("price",))
    assert capsys.readouterr().err.endswith("pass --json-column year.\n")


def test_a_dotted_path_leads_into_a_column_of_json(write):
    path = write("d.tsv", 'data\n{"body": "b", "n": 1}\n')
    assert documents_in(path, text_column="data.body", json_columns=("data",)) == [
        {"text": "b", "metadata": {"data": {"n": 1}}}
    ]


def test_a_column_without_a_name_is_kept(write):
    assert documents_in(write("d.csv", ",text\n0,a\n")) == [{"text": "a", "metadata": {"column 1": "0"}}]


def test_quotes_can_be_plain_text(write):
    path = write("d.tsv", 'id\ttext\n1\t"Go" she said\n')
    assert documents_in(path, literal_quotes=True) == [{"id": "1", "text": '"Go" she said'}]


def test_a_cell_can_be_long(write):
    assert documents_in(write("d.csv", "text\n" + "a" * 200_000)) == [{"text": "a" * 200_000}]


@pytest.mark.parametrize(
    ("content", "read_options", "message"),
    [
        (CLEAN + "3,plum,1,2\n", {}, "line 5: 4 cells, but the header has 3"),
        ("Title\n" + CLEAN + "3\n", {}, "line 6: 1 cell, but"),
        (CLEAN + '3,"plum,1\n4,fig,2\n', {}, "line 5: badly quoted"),
        ("id,body\n1,a\n", {}, "no header with a column 'text'.*id,body"),
        ("text,Text\na,b\n", {}, "line 1: two columns are named 'text'"),
        (CLEAN, {"id_column": "sku"}, "line 1: no column 'sku'"),
        (CLEAN, {"json_columns": ("zip",)}, "line 2: '007' in column 'zip' is not JSON"),
    ],
)
def test_a_fault_is_named_with_its_line(write, content, read_options, message):
    with pytest.raises(ReadError, match=message):
        documents_in(write("d.csv", content), **read_options)
