"""Judge the CUDA kernels without a card: count their sm_90 machine code, and time the host's share.

The programs run on the stand-in driver, which executes nothing here, with the real NVRTC.
"""

import argparse
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from runs import BenchError, Process, execute, measure_each

# An H100: 132 processors with four schedulers each, at 1.98 GHz.
WARP_INSTRUCTIONS_A_SECOND = 132 * 4 * 1.98e9
# Each is large enough to get the kernel of the largest sizes, and needs at most 2 GB.
SIZES = {
    "jacobi2d": (8192, 40),
    "heat3d": (400, 400, 400, 24),
    "wave3d": (400, 6),
    "fdtd2d": (4096, 4096, 40),
    "redblack": (6000, 40),
    "life": (8192, 8192, 40),
    "poisson": (4096, 4096, 4),
    "hdiff": (512, 512, 80, 2),
    "vadv": (512, 512, 80, 2),
    "copy": (4096,),
}
COLUMNS = ["compile s", "kernels", "registers", "spilled", "instructions", "an update", "ceiling"]
LEGEND = """
compile s     how long the first run waits for NVRTC, with an empty cache
instructions  of a stream, a layer of its inner loop, without the borders and sources that most
              layers skip; of any other kernel, all
an update     warp instructions, with halos, the grid's ragged edge and warm-up layers
ceiling       10^9 updates a second, if every scheduler of an H100 issued in every cycle"""


@dataclass(frozen=True)
class Instruction:
    label: str | None
    operation: str
    target: str | None


def disassemble(cubin: str, kernel: str) -> list[Instruction]:
    text = execute(["nvdisasm", "-c", cubin]).stdout
    body = text.split(f"\n.text.{kernel}:\n")[1].split("\n.text.")[0]
    line = r"(?:^(\.L\w+):\n)?\s*/\*\w+\*/\s+(?:@\S+ )?(\w+)[^`\n]*(?:`\((\.L\w+)\))?"
    code = [Instruction(m[1], m[2], m[3]) for m in re.finditer(line, body, re.MULTILINE)]
    # The rest is padding, and slow paths of division.
    return code[: 1 + max(i for i, each in enumerate(code) if each.operation == "EXIT")]


def count_inner_loop(code: list[Instruction]) -> int:
    """A branch that the whole block takes together leads to no BSYNC."""
    places = {each.label: i for i, each in enumerate(code) if each.label}
    jumps = {
        i: places[each.target]
        for i, each in enumerate(code)
        if each.operation == "BRA" and each.target in places
    }
    loops = [(to, at) for at, to in jumps.items() if to < at]
    inner = [(a, b) for a, b in loops if not any(a <= c and d < b for c, d in loops)]
    at, last = max(inner, key=lambda loop: loop[1] - loop[0])
    count = 1
    while at < last:
        to = jumps.get(at, at)
        at = to if at < to <= last and code[to].operation != "BSYNC" else at + 1
        count += 1
    return count


def run_dry(program: Path, size: tuple[int, ...], driver: Path, folder: str) -> Process:
    settings = [f"LD_LIBRARY_PATH={driver}", f"STANDIN_CUDA_DRY={folder}", "STANDIN_CUDA_TRACE=1"]
    settings += ["STENCIL_TARGET=cuda", "STENCIL_SCHEDULES=1", "STENCIL_CACHE=/dev/null"]
    return execute(["env", *settings, str(program), *map(str, size)])


def measure(name: str, programs: Path, driver: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        said = run_dry(programs / f"{name}-plugin", SIZES[name], driver, folder).stderr
        modules = re.findall(r"load (\S+) registers=(\d+) local_bytes=(\d+)", said)
        launch = re.search(r"launch (run_\w+) .* module=(\d+)\n(.* a new stream: .*)?", said)
        waited = re.search(r"compile_seconds=(\S+)", said)
        if not launch or not waited:
            raise BenchError(f"no kernel was launched\n{said}")
        cubin, registers, spilled = modules[int(launch[2])]
        code = disassemble(cubin, launch[1])
    cells = [f"{float(waited[1]):.2f}", str(len(modules)), registers, spilled]
    if not launch[3]:
        return [*cells, str(len(code)), "", ""]
    plan = {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", launch[3])}
    a_layer = count_inner_loop(code) / plan["unrolled"]
    an_update = a_layer * plan["layers"] * plan["warps"] * plan["blocks"] / plan["points"]
    ceiling = WARP_INSTRUCTIONS_A_SECOND / an_update / 1e9
    return [*cells, f"{a_layer:.0f}", f"{an_update:.3f}", f"{ceiling:.0f}"]


def print_row(name: str, cells: list[str]) -> None:
    padded = (cell.rjust(len(title) + 2) for cell, title in zip(cells, COLUMNS, strict=True))
    print(name.ljust(8), *padded, sep="", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(SIZES), help="default: all")
    parser.add_argument("--build", type=Path, default=Path("build"))
    arguments = parser.parse_args()
    if not shutil.which("nvdisasm"):
        parser.error("nvdisasm, of the CUDA toolkit, is not on the path")
    programs, driver = arguments.build / "bench-gpu", arguments.build.resolve() / "standins/driver"

    print_row("", COLUMNS)
    done = measure_each(
        arguments.cases, lambda name: print_row(name, measure(name, programs, driver))
    )
    print(LEGEND)
    return 0 if len(done) == len(arguments.cases) else 1


if __name__ == "__main__":
    sys.exit(main())
