import numpy as np

from bm25_service.analysis import characters


def test_the_planes_that_are_skipped_hold_only_separators(monkeypatch):
    monkeypatch.setattr(characters, "_USED_PLANES", range(17))
    assert np.array_equal(characters._classify_all(), characters.CLASSES)
