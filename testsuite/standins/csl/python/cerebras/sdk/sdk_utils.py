"""The stand-in for the SDK's helpers that fit 16-bit data to 32-bit copies."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


def memcpy_view(array: NDArray[Any], datatype: DTypeLike) -> NDArray[Any]:
    """A view of the low bits of each 32-bit element, as `datatype`."""
    size = np.dtype(datatype).itemsize
    if array.itemsize != 4 or size > 4:
        raise ValueError("memcpy_view takes 32-bit elements and a type that is no wider")
    return array.view(datatype)[..., :: 4 // size]
