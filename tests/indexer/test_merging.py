from random import Random

import pytest

from bm25_service.index.segment import MAX_DOCS
from bm25_service.indexer.merging import choose_run


@pytest.mark.parametrize(("quiet", "most_segments", "most_rewrites"), [(False, 25, 4), (True, 5, 12)])
def test_merging_keeps_both_segments_and_rewrites_few(quiet, most_segments, most_rewrites):
    random, sizes, rewritten = Random(1), [], 0
    for _ in range(1000):
        sizes.append(random.randint(50, 150))
        while run := sizes[chosen := choose_run(sizes, sizes, [0] * len(sizes), 10**9, quiet)]:
            sizes[chosen] = [sum(run)]
            rewritten += sum(run)
        assert len(sizes) <= most_segments
    assert rewritten <= most_rewrites * sum(sizes)


def test_a_merge_stops_at_the_most_documents_that_a_segment_holds():
    assert choose_run([1] * 3, [MAX_DOCS // 2, MAX_DOCS // 2, 1], [0] * 3, 10**9, quiet=True) == slice(0, 2)
