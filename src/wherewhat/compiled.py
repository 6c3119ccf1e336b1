"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Reordering sums lets loops vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, cache it on disk, and release the GIL while it runs."""
    options = {"cache": True, "nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    return cast(Function, numba.njit(**options)(function))
