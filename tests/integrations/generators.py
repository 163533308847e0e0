"""Metadata on which the service's own filters and the frameworks' disagree."""

from hypothesis import strategies as st

DATES = [
    "2024-05-01",
    "2024-05-01T00:00:00",
    "2024-05-01T00:00:00Z",
    "2024-05-01T00:00:00+00:00",
    "2024-05-01 00:00:00.000",
    "2024-05-01T00:00:00+14:00",
    "2024-05-01T02:00:00+02:00",
    "2024-04-30T12:00:00-12:00",
    "2024-05-01T23:30:00-12:00",
    "2024-05-09",
    "2023-01-01",
    "May 1 2024",
    "0001-01-01",
]
END_OF_DAY = "2024-04-30T24:00:00"  # Haystack finds it equal to the next midnight, but cannot order it
NUMBERS = [0, 1, 1.0, 2, -1.5, 2**53 + 1, 2**63]
WORDS = ["", "a", "b", "ab", "A", "1", "None"]
SCALARS = st.sampled_from([None, True, False, *NUMBERS, *WORDS, *DATES[:4], END_OF_DAY])
VALUES = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(st.sampled_from("ab"), SCALARS, max_size=2)

# Most keys hold one kind of value, since a framework raises an error when it orders values of two kinds.
VALUES_BY_KEY = {
    "number": st.sampled_from([None, True, False, *NUMBERS]),
    "date": st.sampled_from([None, *DATES]),
    "word": st.sampled_from(WORDS),
    "words": st.lists(st.sampled_from(WORDS), max_size=3),
    "any": VALUES,
    "any.a": VALUES,
    "$odd": SCALARS,
}
METADATA = st.fixed_dictionaries({}, optional=VALUES_BY_KEY)
