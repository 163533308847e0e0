from bm25_service.features.explain.reasons import listed, ordinal


def test_ordinals():
    assert (
        " ".join(map(ordinal, [1, 2, 3, 4, 11, 12, 21, 113, 1002]))
        == "1st 2nd 3rd 4th 11th 12th 21st 113th 1,002nd"
    )


def test_a_long_list_or_word_is_cut_short():
    assert listed("abc") == "“a”, “b” and “c”"
    assert listed("a" * 25).endswith("“a” and 15 more")
    assert len(listed(["a" * 1000])) < 100
