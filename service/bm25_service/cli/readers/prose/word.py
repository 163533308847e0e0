"""Word files. mammoth turns one into HTML, with its tables, text boxes, footnotes and tracked insertions."""

import io
import zipfile

import mammoth

from bm25_service.cli.readers.prose.content import Content
from bm25_service.cli.readers.prose.web_pages import parse_markup
from bm25_service.cli.readers.records import ReadError
from bm25_service.cli.readers.sources import MAX_TEXT_BYTES, Source

# The document's title becomes the highest heading, so the others move down by one.
_STYLES = "\n".join(
    ["p[style-name='Title'] => h1:fresh"]
    + [f"p[style-name='Heading {level}'] => h{level + 1}:fresh" for level in range(1, 6)]
)
_UNREAD_FOLDERS = ("/media/", "/embeddings/", "/fonts/")


def parse(source: Source, encoding: str) -> Content:
    file = io.BytesIO(source.read())
    try:
        _check_unpacked_size(source.name, zipfile.ZipFile(file))
        converted = mammoth.convert_to_html(
            file, style_map=_STYLES, include_embedded_style_map=False, convert_image=_description
        )
    except ReadError:
        raise
    except Exception as error:  # mammoth has no error of its own, and a damaged file can cause any
        reason = f"it is damaged, locked with a password, or not a Word file ({error})"
        raise ReadError(source.name, reason) from error
    content = parse_markup(source.name, converted.value, first_row_is_header=True)
    content.blocks = [block._replace(line=None) for block in content.blocks]
    return content


def _check_unpacked_size(file: str, archive: zipfile.ZipFile) -> None:
    parts = (part for part in archive.infolist() if not any(map(part.filename.count, _UNREAD_FOLDERS)))
    if sum(part.file_size for part in parts) > MAX_TEXT_BYTES:
        raise ReadError(file, f"unpacked, its text is over the limit of {MAX_TEXT_BYTES >> 20} MiB")


# This leaves an image's description, and spares reading its data.
_description = mammoth.images.img_element(lambda image: {})
