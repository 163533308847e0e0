"""The shapes of a document that all layers share. Its fields and metadata travel as JSON text."""

from typing import Any, NamedTuple

Json = dict[str, Any]

TEXT = "text"  # the field that every corpus has

# What a caller writes: id, text, fields, metadata. A plain tuple, since bulk loads make millions.
Document = tuple[str, str, str, str]


class Row(NamedTuple):
    """A stored document."""

    seq: int  # its place in the corpus's change log
    write_order: int  # its place in write order: the seq at which its text was written
    id: str
    text: str
    fields: str
    metadata: str

    @property
    def size(self) -> int:
        return len(self.text) + len(self.fields) + len(self.metadata)
