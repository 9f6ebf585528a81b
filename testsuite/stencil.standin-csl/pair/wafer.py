"""The host's side of the pair of PEs."""

from typing import Any

import numpy as np
from cerebras.sdk.runtime.sdkruntimepybind import MemcpyDataType, MemcpyOrder, SdkRuntime
from numpy.typing import NDArray

WORDS: dict[str, Any] = {
    "streaming": False,
    "nonblock": False,
    "data_type": MemcpyDataType.MEMCPY_32BIT,
    "order": MemcpyOrder.ROW_MAJOR,
}


def start_runtime() -> SdkRuntime:
    runtime = SdkRuntime("out")
    runtime.load()
    runtime.run()
    return runtime


def transform(data: NDArray[np.float32]) -> NDArray[np.float32]:
    """What one launch makes of `data`, which has a row of 128 for each PE."""
    runtime = start_runtime()
    result = np.zeros_like(data)
    runtime.memcpy_h2d(runtime.get_id("data"), data.ravel(), 0, 0, 2, 1, 128, **WORDS)
    runtime.launch("start", nonblock=False)
    runtime.memcpy_d2h(result.ravel(), runtime.get_id("data"), 0, 0, 2, 1, 128, **WORDS)
    runtime.stop()
    return result
