"""The shapes of a document that all layers share. Its fields and metadata travel as JSON text."""

from typing import Any, NamedTuple

Json = dict[str, Any]

TEXT = "text"  # the field that every corpus has
STORED_PARTS = ("text", "fields", "metadata")  # what a document holds besides its id

# A document as a caller writes it: id, text, fields and metadata. It is a plain tuple, because that is the
# cheapest to make and a bulk load makes millions.
Document = tuple[str, str, str, str]


class Row(NamedTuple):
    """One version of a document, as the store holds it."""

    seq: int  # its place in the corpus's change log
    write_order: int  # the seq at which its text was written; an update of its metadata keeps this
    id: str
    text: str
    fields: str
    metadata: str

    @property
    def size(self) -> int:
        """The number of characters in the text, the fields and the metadata."""
        return len(self.text) + len(self.fields) + len(self.metadata)
