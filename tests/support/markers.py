"""Documents whose every part can be found again in a folder's files."""

import re
from contextlib import suppress

from tests.support.server import files_under


def marked(number, words=30, id=None):
    """Its text, title, metadata key, metadata value and id each hold the number."""
    return {
        "id": id or f"{number * 7919 % 1000}zqi{number}qz",  # so that ids do not sort in write order
        "text": f"zqt{number}qz " + "filler " * words + f"zqe{number}qz",
        "fields": {"title": f"zqf{number}qz"},
        "metadata": {f"zqk{number}qz": 1, "value": f"zqv{number}qz"},
    }


def markers_in(folder, files="*", parts="ietfkv"):
    """The numbers that any file holds, in the parts with these letters."""
    pattern, found = re.compile(rf"zq[{parts}](\d+)qz".encode()), set()
    for path in files_under(folder, files):
        with suppress(FileNotFoundError):
            found.update(map(int, pattern.findall(path.read_bytes())))
    return found
