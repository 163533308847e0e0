"""Lists that can be passed to a kernel at a fixed cost, however many arrays they hold."""

from collections.abc import Sequence
from typing import Any

from numba.typed import List

from bm25_service.jit import kernel


def typed_list(items: Sequence[Any]) -> Sequence[Any]:
    """Copy one or more items into a numba list. Kernels do it, as numba does not cache the list's methods."""
    typed = _list_of(items[0])
    for item in items[1:]:
        _append(typed, item)
    return typed


@kernel
def _list_of(item: Any) -> Sequence[Any]:
    typed: list[Any] = List()
    typed.append(item)
    return typed


@kernel
def _append(typed: Any, item: Any) -> None:
    typed.append(item)
