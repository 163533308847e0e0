"""An array that is written piece by piece, and need not fit in memory."""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from bm25_service.jit import Array, frozen
from bm25_service.mapped_files import map_file


class Spool:
    def __init__(self, dtype: DTypeLike, folder: Path | None) -> None:
        """With a folder, the pieces go to a nameless file in it, which lasts as long as the array."""
        self.size = 0
        self._pieces = [np.empty(0, dtype)]
        self._file = None if folder is None else tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def append(self, piece: Array) -> None:
        self.size += piece.size
        if self._file:
            self._file.write(piece.ravel().data)
        else:
            self._pieces.append(piece.ravel())

    def joined(self) -> Array:
        """All the pieces as one read-only array. Nothing may be appended afterwards."""
        if self._file:
            with self._file as file:
                file.flush()
                if self.size:
                    return np.frombuffer(map_file(file.fileno(), file.tell()), self._pieces[0].dtype)
        return frozen(np.concatenate(self._pieces))
