"""The stand-in for the SDK's host interface. An error on the wafer ends the process."""

import ctypes
import enum
import operator
import os
import sys
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

_MOST_ARGUMENTS = 64


class MemcpyDataType(enum.Enum):
    MEMCPY_16BIT = 2
    MEMCPY_32BIT = 4


class MemcpyOrder(enum.Enum):
    ROW_MAJOR = 0
    COL_MAJOR = 1


class _Copy(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_int32)
        for name in (
            *("x", "y", "width", "height", "length"),
            *("element_bytes", "is_column_major", "is_to_device"),
        )
    )


class Task:
    """What a command returns, for `task_wait`."""


_library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "../../../libwafer.so"))
_library.wafer_open.restype = ctypes.c_void_p


class SdkRuntime:
    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        cmaddr: str | None = None,
        suppress_simfab_trace: bool = False,
        simfab_numthreads: int = 1,
    ) -> None:
        if cmaddr:
            raise RuntimeError("the stand-in cannot reach a CS system")
        sys.stdout.flush()
        self._machine = ctypes.c_void_p(_library.wafer_open(os.fsencode(folder)))
        self._state = "new"

    def _require(self, state: str, command: str) -> None:
        if self._state != state:
            raise RuntimeError(f"{command} needs a runtime that is {state}, not {self._state}")
        # The library may end the process.
        sys.stdout.flush()

    def load(self) -> None:
        self._require("new", "load")
        self._state = "loaded"

    def run(self) -> None:
        self._require("loaded", "run")
        self._state = "running"

    def stop(self) -> None:
        self._require("running", "stop")
        _library.wafer_stop(self._machine)
        self._state = "stopped"

    def get_id(self, name: str) -> int:
        found: int = _library.wafer_find(self._machine, name.encode())
        if found < 0:
            raise RuntimeError(f'the layout does not export "{name}"')
        return found

    def memcpy_h2d(self, symbol: int, array: NDArray[Any], /, *box: int, **options: Any) -> Task:
        return self._copy(True, symbol, array, box, **options)

    def memcpy_d2h(self, array: NDArray[Any], symbol: int, /, *box: int, **options: Any) -> Task:
        return self._copy(False, symbol, array, box, **options)

    def _copy(
        self,
        to_device: bool,
        symbol: int,
        array: NDArray[Any],
        box: tuple[int, ...],
        *,
        streaming: bool,
        data_type: MemcpyDataType,
        order: MemcpyOrder,
        nonblock: bool,
    ) -> Task:
        """`box` is x, y, width, height, and the number of elements on each PE."""
        self._require("running", "a copy")
        if streaming:
            raise RuntimeError("streaming copies are not modelled")
        if not isinstance(array, np.ndarray) or array.itemsize != 4:
            raise TypeError("a copy needs a numpy array of 32-bit elements")
        if not array.flags.c_contiguous or not (to_device or array.flags.writeable):
            raise ValueError("a copy needs a contiguous array, and a writable one to copy into")
        x, y, width, height, length = map(operator.index, box)
        if min(width, height, length) < 1 or array.size != width * height * length:
            raise ValueError(f"{array.size} elements are not {width} by {height} by {length}")
        form = MemcpyDataType(data_type).value, MemcpyOrder(order).value, to_device
        copy = _Copy(x, y, width, height, length, *form)
        _library.wafer_copy(
            self._machine, symbol, ctypes.byref(copy), ctypes.c_void_p(array.ctypes.data)
        )
        return Task()

    def launch(
        self, name: str, /, *arguments: SupportsIndex | float | np.float32, nonblock: bool
    ) -> Task:
        self._require("running", "launch")
        if len(arguments) > _MOST_ARGUMENTS:
            raise ValueError("too many arguments")
        words = (ctypes.c_int64 * len(arguments))()
        floats = 0
        for position, argument in enumerate(arguments):
            if isinstance(argument, float | np.float32):
                floats |= 1 << position
                words[position] = int(np.float32(argument).view(np.uint32))
            else:
                words[position] = operator.index(argument)
        _library.wafer_launch(
            self._machine, self.get_id(name), words, len(words), ctypes.c_uint64(floats)
        )
        if not nonblock:
            _library.wafer_wait(self._machine)
        return Task()

    def task_wait(self, task: Task) -> None:
        self._require("running", "task_wait")
        if not isinstance(task, Task):
            raise TypeError("task_wait needs what a command returned")
        _library.wafer_wait(self._machine)
