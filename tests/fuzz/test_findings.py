from random import Random

import pytest

from tests.fuzz import targets

FINDINGS = ["a" + "\u0301" * 65 + "b" * 3, "北" + "\u200d\u0301" * 70 + "京"]


@pytest.mark.parametrize("text", FINDINGS)
def test_texts_that_broke_the_scanner(text):
    targets.scanner(text.encode())


@pytest.mark.parametrize("target", [targets.scanner, targets.filters])
def test_random_bytes(target):
    random = Random(1)
    for _ in range(300):
        target(random.randbytes(random.randint(0, 60)))
