from hypothesis import given, settings
from hypothesis import strategies as st

from bm25_service.arrays.string_table import ABSENT, ids_of, intern


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from([b"a", b"\0", b"\x0b", b"\x8a", b"aaaaaaa"]), max_size=5).map(b"".join))
)
def test_strings_that_are_read_eight_bytes_at_a_time_are_told_apart(strings):
    ids, table = intern(b"".join(string + b"\n" for string in strings))
    distinct = list(dict.fromkeys(strings))
    assert (table.strings(), ids.tolist()) == (distinct, list(map(distinct.index, strings)))
    for string_id, string in enumerate(distinct):
        assert ids_of(table, string + b"b\n" + string + b"\n").tolist() == [ABSENT, string_id]
