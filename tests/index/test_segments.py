import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bm25_service.documents import Row
from bm25_service.index.files import byte_size
from bm25_service.index.index_reader import LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.metadata.building import key_stream
from bm25_service.index.metadata.keys import KeyWriter, scalar_of, value_key
from bm25_service.index.metadata.narrow import narrowed, widened
from bm25_service.index.segment import build_segment, merge_segments


def segment_of(texts, metadata=lambda seq: {}):
    return build_segment(
        [Row(seq, seq, "", text, "{}", json.dumps(metadata(seq))) for seq, text in enumerate(texts)], Layout()
    )


@pytest.mark.parametrize(
    "metadata",
    [
        lambda seq: {f"key{seq % 1000}": 1},
        lambda seq: {"unique": f"value{seq}"},
        lambda seq: {f"key{seq}": seq},
    ],
    ids=["a thousand keys", "unique values", "unique keys"],
)
def test_the_metadata_index_grows_with_the_values_alone(metadata):
    texts = [""] * 20_000
    assert byte_size(segment_of(texts, metadata)) - byte_size(segment_of(texts)) < 100 * len(texts)


def test_three_common_keys_take_under_19_bytes_a_document():
    def metadata(seq):
        return {"source": f"s{seq % 14}", "tenant": f"t{seq % 100}", "year": 2000 + seq % 26}

    assert byte_size(segment_of([""] * 30_000, metadata).metadata) < 19 * 30_000


@pytest.mark.parametrize("largest", [0, 255, 256, 2**16 - 1, 2**16, 2**24 - 1, 2**24, 2**32 - 1])
def test_narrow_integers_come_back_at_every_width(largest):
    integers = [largest, 0, largest // 3, largest]
    assert widened(narrowed(np.array(integers, np.uint32))).tolist() == integers


@given(
    st.lists(st.text(), min_size=2, max_size=2)
    | st.lists(
        st.integers(-(2**63), 2**64 - 1) | st.floats(allow_nan=False, allow_infinity=False), min_size=2
    )
)
def test_keys_sort_as_their_values_do_and_give_them_back(values):
    keys = sorted(map(value_key, values))
    assert list(map(scalar_of, keys)) == sorted(values)
    assert b"\n" not in b"".join(keys)


AWKWARD = st.text('a"\\,:{}[] \n', max_size=5)
JSON = st.recursive(
    AWKWARD | st.integers(0, 2) | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=200)
@given(st.lists(st.dictionaries(AWKWARD, JSON, max_size=3), max_size=4))
def test_metadata_that_is_split_unparsed_gives_the_keys_of_its_parsed_form(objects):
    table, key_ids, starts = key_stream(list(map(json.dumps, objects)))
    keys = [table.strings()[key_id] + b"\n" for key_id in key_ids]
    rows = [b"".join(keys[starts[row] : starts[row + 1]]) for row in range(len(objects))]
    assert rows == [KeyWriter().lines(each.items()) for each in objects]


def test_a_merge_forgets_the_words_of_deleted_documents():
    part = LiveSegment.whole(segment_of(["kept", "secret"], lambda seq: {"n": seq})).without(np.array([1]))
    merged = merge_segments([(part.segment, part.live)], Layout())
    vocabulary = merged.text.vocabulary
    assert vocabulary.forms.strings() == vocabulary.terms.strings.table.strings() == [b"kept"]
    assert merged.metadata.keys.size == 1
