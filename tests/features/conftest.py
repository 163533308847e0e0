from tests.support.both_stores import server  # noqa: F401 (a fixture)
