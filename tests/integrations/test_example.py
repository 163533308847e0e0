"""The example, with counts of words in place of its language model."""

import os
import re
import zlib
from functools import partial

import numpy as np
import pytest
from qdrant_client import models

from examples import hybrid
from examples.vector_store import VectorStore


def embed(text):
    words = [zlib.crc32(word.encode()) % 512 for word in re.findall(r"\w+", text.lower())]
    counts = np.bincount(words, minlength=512)
    return counts / (np.linalg.norm(counts) or 1)


@pytest.mark.parametrize("measure", [models.Distance.COSINE, models.Distance.EUCLID])
def test_both_stores_follow_the_edit(server, monkeypatch, capsys, measure):
    for variable in [name for name in os.environ if name.startswith(("BM25_", "QDRANT_"))]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("BM25_URL", server.url)
    monkeypatch.setattr(hybrid, "VectorStore", partial(VectorStore, measure=measure))
    hybrid.main("E4012 licence", embed)
    _, before, after = capsys.readouterr().out.split("score  keyword  vector\n")
    assert re.match(r"1.000 +#1 +#1  notes/errors.md:1 .* Ask sales", before)
    assert re.match(r"1.000 +#1 +#1  notes/error-codes.md:1 .* Renew it", after)
    assert "Ask sales" not in after
