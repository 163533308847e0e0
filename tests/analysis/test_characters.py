import regex

from bm25_service.analysis import characters


def test_the_planes_that_are_skipped_are_unassigned_or_private():
    for plane in set(range(17)).difference(characters._USED_PLANES):
        text = "".join(map(chr, range(plane << 16, plane + 1 << 16)))
        assert not regex.search(r"[^\p{Cn}\p{Co}]", text)
