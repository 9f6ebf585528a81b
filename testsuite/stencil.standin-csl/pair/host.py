"""Executes its argument, a line of host code."""

import sys

import numpy as np
from cerebras.sdk.runtime.sdkruntimepybind import MemcpyDataType, MemcpyOrder
from wafer import WORDS, start_runtime

runtime = start_runtime()
names = {
    "np": np,
    "runtime": runtime,
    "data": runtime.get_id("data"),
    "words": WORDS,
    "halves": WORDS | {"data_type": MemcpyDataType.MEMCPY_16BIT},
    "columns": WORDS | {"order": MemcpyOrder.COL_MAJOR},
}
exec(sys.argv[1], names)
