"""When a kernel must give up. Its result then means nothing, and its caller must check the budget."""

from typing import NamedTuple

from bm25_service.jit.compiling import Array, step
from bm25_service.jit.intrinsics import monotonic


class Deadline(NamedTuple):
    seconds: float  # on the monotonic clock
    caller_gone: Array  # one byte, which another thread sets


@step
def has_passed(deadline: Deadline) -> bool:
    return bool(monotonic() >= deadline.seconds or deadline.caller_gone[0])
