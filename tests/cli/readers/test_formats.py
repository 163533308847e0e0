"""HTML, Word and PDF files."""

import gzip
import io
import sys
import zipfile

import pytest

from bm25_service.cli.readers import ReadError
from bm25_service.cli.readers.sources import MAX_TEXT_BYTES
from tests.cli.conftest import documents_in

PAGE = """<html><head><title>Café guide</title><style>p {}</style><script>run()</script></head>
<body><nav><h3>Menu</h3>Home</nav><!-- note -->
<h1>Coffee<a href="#c">¶</a></h1><p>It is <b>h</b>ot &amp;
dark.<br>Sip <img alt="a cup"></p>
<h2>Sizes</h2><table><tr><th>Size<th>Cups
<tr><td><p>Small</p><p>cup<td>1
<tr><td>Large. Very.<td>2</table>
<h2>Code</h2><pre>if hot:
    wait()</pre></body></html>Late"""
PASSAGES = [
    ("Coffee", "Coffee\n\nIt is hot & dark.\nSip a cup", 3),
    ("Coffee > Sizes", "Sizes\n\n| Size | Cups |\n| Small cup | 1 |", 5),
    ("Coffee > Sizes", "| Size | Cups |\n| Large. Very. | 2 |", 7),
    ("Coffee > Code", "Code\n\nif hot:\n    wait()\n\nLate", 8),
]


def summary(path, key, limit=45):
    return [
        (each["fields"]["title"], each["text"], each["metadata"].get(key))
        for each in documents_in(path, passage_chars=limit)
    ]


@pytest.mark.parametrize(
    "content",
    [
        PAGE,
        "\ufeff" + PAGE.replace("\n", "\r\n"),
        PAGE.encode("utf-16"),
        PAGE.replace("<head>", "<head><META CHARSET='ISO-8859-1'>").encode("cp1252"),
        '<?xml version="1.0" encoding="UTF-8"?>' + PAGE.replace("<h2>", "<H2>"),
        PAGE.replace("<body>", "<body><table><tr><td>").replace("</body>", "</table></body>"),
    ],
    ids=["clean", "windows", "utf-16", "declared", "xhtml", "layout table"],
)
def test_a_page_gives_the_text_that_a_reader_sees(write, content):
    expected = [(f"a.html > Café guide > {trail}", text, line) for trail, text, line in PASSAGES]
    assert summary(write("a.html", content), "line") == expected


def word_file(body):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{id}"><w:name w:val="{name}"/></w:style>'
        for id, name in [("Titel", "Title"), ("berschrift1", "heading 1")]
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {namespace}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {namespace}>{styles}</w:styles>")
    return file.getvalue()


def paragraph(text, style=None, more=""):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}<w:r><w:t>{text}</w:t></w:r>{more}</w:p>"


def test_a_word_file_keeps_its_headings_tables_and_insertions(write):
    tracked = "<w:ins><w:r><w:t> new</w:t></w:r></w:ins><w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
    rows = "".join(
        f"<w:tr><w:tc>{paragraph(cell)}</w:tc></w:tr>" for cell in ["Kind", "Annual leave", "Sick"]
    )
    body = paragraph("Rules", "Titel") + paragraph("All", more=tracked) + paragraph("Leave", "berschrift1")
    assert summary(write("a.docx", word_file(f"{body}<w:tbl>{rows}</w:tbl>")), "line", limit=35) == [
        ("a.docx > Rules", "Rules\n\nAll new", None),
        ("a.docx > Rules > Leave", "Leave\n\n| Kind |\n| Annual leave |", None),
        ("a.docx > Rules > Leave", "| Kind |\n| Sick |", None),
    ]


def pdf_file(*pages):
    """Its outline has one entry, "Restoring", which leads to the first page."""
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Outlines 3 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 800]/Resources{font}>>",
        "<</First 4 0 R/Last 4 0 R>>",
        "<</Title(Restoring)/Parent 3 0 R/Dest[5 0 R/Fit]>>",
    ]
    for lines in pages:
        drawing = "BT /F 12 Tf 14 TL 50 700 Td " + "".join(f"({line}) Tj T* " for line in lines) + "ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream")
    objects.append("<</Title(Manual)>>")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info {len(objects)} 0 R>>\n%%EOF"


@pytest.mark.parametrize("limit", [None, 99])
def test_a_pdf_is_cut_at_its_pages_and_the_headings_of_its_outline(write, limit):
    path = write(
        "a.pdf", pdf_file(["On Restoring data.", "2.1 Restoring", "Stop the ser-", "vice."], ["Copy."])
    )
    assert summary(path, "page", limit) == [
        ("a.pdf > Manual", "On Restoring data.", 1),
        ("a.pdf > Manual > Restoring", "2.1 Restoring\nStop the service.", 1),
        ("a.pdf > Manual > Restoring", "Copy.", 2),
    ]


def test_a_line_that_runs_off_a_pdf_page_is_read_to_its_end(write):
    line = "long " * 50 + "end"
    assert documents_in(write("a.pdf", pdf_file([line])))[0]["text"] == line


BAD_FILES = {
    "latin.html": (lambda: PAGE.encode("cp1252"), "line 1: not utf-8-sig text"),
    "unknown.html": (lambda: b"<meta charset=klingon>\xff", "unknown encoding"),
    "deep.html": (lambda: "<font>x" * 3000, "cannot be read past line 1"),
    "scan.pdf": (lambda: pdf_file([]), "no page has text"),
    "other.pdf": (lambda: "text", "not a PDF file"),
    "cut.docx": (lambda: word_file("")[:-30], "not a Word file"),
    "broken.docx": (lambda: word_file("<w:p>"), "damaged"),
    "huge.docx": (lambda: word_file(" " * MAX_TEXT_BYTES), "limit of 32 MiB"),
    "huge.md.gz": (lambda: gzip.compress(bytes(MAX_TEXT_BYTES + 1), 1), "limit of 32 MiB"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_with_the_cause(write, name):
    content, message = BAD_FILES[name]
    with pytest.raises(ReadError, match=f"^{name}.*{message}"):
        documents_in(write(name, content()))


def test_a_missing_library_names_the_extra(write, monkeypatch):
    monkeypatch.delitem(sys.modules, "bm25_service.cli.readers.prose.pdf", raising=False)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(ReadError, match="needs pypdfium2; install the extra `files`"):
        documents_in(write("a.pdf", "x"))
