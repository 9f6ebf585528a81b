"""Builds the programs that run.py checks on a card, and records what their plain builds print."""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

SUITE = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(SUITE / "fuzz"))

from generate import Selection, generate_case  # noqa: E402
from places import LACKING  # noqa: E402
from trial import arguments, write_sources  # noqa: E402

# Beside the defaults: enough blocks to fill a card, and rows that fill no warp.
EXAMPLE_SIZES = {
    "fdtd2d": ["1100 1300 23", "3 67 1"],
    "hdiff": ["260 130 20 2", "5 5 1 3"],
    "heat3d": ["130 140 150 11", "3 3 3 3"],
    "jacobi2d": ["2051 23", "3 3"],
    "life": ["700 900 9", "3 67 4"],
    "poisson": ["700 900 17", "3 3 5"],
    "redblack": ["1500 13", "3 3"],
    "vadv": ["260 130 40 2", "3 2 300 1"],
    "wave3d": ["150 7", "9 3"],
}
# A card's libm may differ in the last bits, so an exact function stands in for these.
INEXACT_CALL = re.compile(r"\b(sin|cosf|exp)\(")


@dataclass
class Program:
    part: str
    name: str
    sources: list[Path]
    # Each has its arguments and its environment.
    runs: list[tuple[list[str], dict[str, str]]]
    options: list[str] = field(default_factory=lambda: ["-O2"])
    plugin_options: list[str] = field(default_factory=list)


def directive(source: Path, name: str) -> list[str]:
    found = re.search(rf"{{ {name} (.*) }}", source.read_text())
    return shlex.split(found[1]) if found else []


def example(name: str) -> Program:
    runs = [(size.split(), {}) for size in ["", *EXAMPLE_SIZES[name]]]
    return Program("examples", name, [SUITE.parent / f"examples/{name}.c"], runs)


def test(source: Path) -> Program:
    others = " ".join(directive(source, "dg-additional-sources")).split()
    options = " ".join(directive(source, "dg-additional-options")).split()
    return Program(
        "tests",
        f"{source.parent.suffix[1:]}-{source.stem}",
        [source, *(source.parent / other for other in others)],
        [(words.split(), {}) for words in directive(source, "dg-args") or [""]],
        ["-O2", *(option for option in options if not option.startswith("-fplugin"))],
        [option for option in options if option.startswith("-fplugin")],
    )


def random_program(seed: int, scratch: Path) -> Program:
    case = generate_case(seed, Selection(frozenset(), frozenset(LACKING["cuda"]), frozenset()))
    folder = scratch / str(seed)
    folder.mkdir()
    write_sources(case, folder)
    source = folder / "program.c"
    source.write_text(INEXACT_CALL.sub("rint(", source.read_text()))
    # The card's machine may have another processor.
    options = [option for option in case.options if not option.startswith("-m")]
    runs = [
        (arguments(run), {k: v for k, v in run.environment.items() if k != "STENCIL_ISA"})
        for run in case.runs
    ]
    sources = [source, SUITE / "fuzz/support.c"]
    return Program("random", f"seed-{seed}", sources, runs, options, case.plugin_options)


def build(program: Program, options: argparse.Namespace, scratch: Path) -> list[dict]:
    plain, generated = scratch / program.name, options.folder / "programs" / program.name
    command = [*shlex.split(options.cc), *program.options, "-ffp-contract=off", "-w", "-s"]
    command += [f"-I{SUITE}/include", f"-I{SUITE.parent}/include", *program.sources]
    plugin = [f"-fplugin={options.build}/stencil.so", "-fplugin-arg-stencil-target=cuda"]
    plugin += [*program.plugin_options, f"-L{options.build}", "-lstencil"]
    subprocess.run([*command, "-o", plain, "-lm"], check=True)
    subprocess.run([*command, *plugin, "-o", generated, "-lm"], check=True)
    return [
        {
            "part": program.part,
            "command": [program.name, *words],
            "environment": environment,
            "output": subprocess.run(
                [plain, *words], env=environment, capture_output=True, text=True, check=True
            ).stdout,
        }
        for words, environment in program.runs
    ]


def copy_tools(options: argparse.Namespace) -> None:
    libgomp = subprocess.check_output(
        [*shlex.split(options.cc), "-print-file-name=libgomp.so.1"], text=True
    )
    for library in [*options.build.glob("libstencil.so.*"), libgomp.strip()]:
        shutil.copy(library, options.folder / "programs")
    for script in ["testsuite/gpu/run.py", "bench/gpu.py", "bench/runs.py"]:
        shutil.copy(SUITE.parent / script, options.folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--build", type=lambda text: Path(text).resolve(), default="build")
    parser.add_argument("--cc", default="gcc")
    parser.add_argument("--count", type=int, default=100, help="random programs (default: 100)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    (options.folder / "programs").mkdir(parents=True, exist_ok=True)
    copy_tools(options)
    tests = sorted([*SUITE.glob("stencil.cuda/*.c"), *SUITE.glob("stencil.legality/*.c")])
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(options.jobs) as pool:
        scratch = Path(name)
        programs = [*map(example, EXAMPLE_SIZES), *map(test, tests)]
        programs += [random_program(seed, scratch) for seed in range(1, options.count + 1)]
        built = pool.map(lambda program: build(program, options, scratch), programs)
        runs = [run for each in built for run in each]
    (options.folder / "runs.json").write_text(json.dumps(runs))


if __name__ == "__main__":
    main()
