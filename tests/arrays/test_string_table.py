from hypothesis import given, settings
from hypothesis import strategies as st

from bm25_service.arrays.string_order import sorted_ids
from bm25_service.arrays.string_table import StringTable, intern

PIECES = [b"a", b"\0", b"\x0b", b"\x8a", b"\xff", b"aaaaaaa"]
STRINGS = st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map(b"".join))


def lines_of(strings):
    return b"".join(string + b"\n" for string in strings)


@settings(max_examples=200)
@given(STRINGS)
def test_strings_that_are_read_eight_bytes_at_a_time_are_told_apart(strings):
    ids, table = intern(lines_of(strings))
    distinct = list(dict.fromkeys(strings))
    assert (table.strings(), ids.tolist()) == (distinct, list(map(distinct.index, strings)))


@settings(max_examples=200)
@given(STRINGS)
def test_strings_sort_as_bytes_do_and_equal_ones_keep_their_order(strings):
    order = sorted_ids(StringTable.of(lines_of(strings)))
    assert order.tolist() == sorted(range(len(strings)), key=strings.__getitem__)
