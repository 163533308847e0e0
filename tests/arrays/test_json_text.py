import json

from hypothesis import given
from hypothesis import strategies as st

from bm25_service.arrays.json_text import count_values
from bm25_service.jit import byte_array


@given(st.lists(st.text('a"\\,{['), min_size=1))
def test_punctuation_inside_strings_is_not_counted(strings):
    assert count_values(byte_array(json.dumps(strings).encode())) == len(strings)
