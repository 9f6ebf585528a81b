"""Launches twice, with the number of steps in the argument, and compares the bits with numpy's."""

import json
import sys
from pathlib import Path

import numpy as np
from cerebras.sdk.runtime.sdkruntimepybind import MemcpyDataType, MemcpyOrder, SdkRuntime

parameters = json.loads(Path("out/out.json").read_text())["params"]
width, height, depth = (int(parameters[name]) for name in ("width", "height", "depth"))
steps = int(sys.argv[1])
share = np.float32(0.1)
grid = np.random.default_rng(1).random((height, width, depth), np.float32)
result = np.zeros_like(grid)

box = 0, 0, width, height, depth
options = {
    "streaming": False,
    "nonblock": False,
    "data_type": MemcpyDataType.MEMCPY_32BIT,
    "order": MemcpyOrder.ROW_MAJOR,
}
runtime = SdkRuntime("out")
runtime.load()
runtime.run()
runtime.memcpy_h2d(runtime.get_id("column"), grid.ravel(), *box, **options)
runtime.launch("diffuse", np.int16(steps), share, nonblock=True)
runtime.launch("diffuse", np.int16(steps), share, nonblock=True)
runtime.memcpy_d2h(result.ravel(), runtime.get_id("column"), *box, **options)
runtime.stop()

for _ in range(2 * steps):
    old = np.pad(grid, ((1, 1), (1, 1), (0, 0)))
    for neighbour in old[1:-1, :-2], old[1:-1, 2:], old[:-2, 1:-1], old[2:, 1:-1]:
        grid += neighbour * share
    grid[..., :-1] = (grid[..., :-1] + share * grid[..., 1:]) / np.float32(1.5)
print("equal" if grid.tobytes() == result.tobytes() else "different")
