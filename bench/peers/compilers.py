"""The peers that compile the examples' own loops: Graphite, clang, and clang with Polly."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from builds import Builder
from cases import EXAMPLES, Size
from peers.entrant import HARNESS, Contest, Entry, Lap, MissingError
from peers.forms import with_fixed_arrays, with_restrict
from runs import BenchError, Process, execute

# A trial of a setting runs this many steps on the whole grid.
TRIAL_STEPS = 2
# One that takes this many times as long as the plain build, and a second more, is given up.
TRIAL_PATIENCE = 3
# Polly takes seconds on wave3d, and a busy machine multiplies them.
COMPILE_SECONDS = 300

# These let a compiler vectorise comparisons, and change no bit of the examples' results.
LIBERTIES = ["-fno-trapping-math", "-ffinite-math-only", "-fno-signed-zeros"]
# The second is for a clang that is newer than the installed OpenMP library.
CLANG_OPENMP = [["-fopenmp"], ["-Xclang", "-fopenmp", "-l:libomp.so.5"]]


@dataclass(frozen=True)
class Compiler:
    description: str
    command: list[str]
    form: Callable[[str, Size], str]
    # Flags by name. Each case gets those that are fastest in a trial.
    settings: dict[str, list[str]]
    # A path, to which the names of sources and programs are appended.
    prefix: str

    def expresses(self, case: str) -> bool:
        return True

    @contextmanager
    def enter(self, contest: Contest) -> Iterator[Entry]:
        programs = self.compile_settings(contest)
        setting = fastest_in_trial(programs, contest)
        yield Entry(setting, partial(run_checked, [programs[setting], *map(str, contest.size)]))

    def compile_settings(self, contest: Contest) -> dict[str, str]:
        source = Path(f"{self.prefix}-{contest.source.name}")
        source.write_text(self.form(contest.source.read_text(), contest.size))
        programs = {name: f"{source.with_suffix('')}-{n}" for n, name in enumerate(self.settings)}

        def compile_setting(name: str) -> None:
            files = [f"-I{EXAMPLES}", *HARNESS, str(source), "-o", programs[name]]
            command = [*self.command, *files, *self.settings[name], "-lm"]
            execute(command, timeout=COMPILE_SECONDS)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_setting, programs))
        return programs


def run_checked(command: Sequence[str], expected: str) -> Lap:
    run = execute(command)
    if run.stdout != expected:
        raise BenchError("the output differs from the plain build's")
    return Lap(run.region_seconds)


@cache
def plain_trial(command: tuple[str, ...]) -> Process:
    return execute(command)


def fastest_in_trial(programs: dict[str, str], contest: Contest) -> str:
    arguments = [*map(str, contest.size[:-1]), str(TRIAL_STEPS)]
    plain = plain_trial((*contest.plain, *arguments))
    patience = TRIAL_PATIENCE * plain.wall_seconds + 1
    seconds, failures = {}, []
    for setting, program in programs.items():
        try:
            run = execute([program, *arguments], timeout=patience)
        except BenchError as error:
            failures.append(f"{setting}: {error}")
            continue
        if run.stdout == plain.stdout:
            seconds[setting] = run.region_seconds
        else:
            failures.append(f"{setting}: the output differs from the plain build's")
    if not seconds:
        raise BenchError("\n".join(["no setting passed its trial", *failures]))
    return min(seconds, key=lambda setting: seconds[setting])


def builds_a_loop(command: Sequence[str], builder: Builder) -> bool:
    source = builder.folder / "probe.c"
    source.write_text(
        "int a[99];\nint main(void) {\n#pragma omp parallel for\n"
        "for (int i = 0; i < 99; i++) a[i] = i;\n}\n"
    )
    try:
        execute([command[0], str(source), *command[1:], "-o", str(source.with_suffix(""))])
    except (BenchError, OSError):
        return False
    return True


def serial_flags(builder: Builder) -> list[str]:
    return [flag for flag in builder.tuned_flags if flag != "-fopenmp"] + LIBERTIES


def describe(command: Sequence[str], form: str, settings: dict[str, list[str]]) -> str:
    version = execute([command[0], "--version"]).stdout.splitlines()[0]
    choices = (f"{name}: {' '.join(flags)}" for name, flags in settings.items())
    return "\n".join([f"{version}, on the source with {form}", " ".join(command[1:]), *choices])


def graphite(builder: Builder) -> Compiler:
    # Inlining would lose `restrict`, and Graphite would then accept fewer nests.
    command = [*builder.cc, *serial_flags(builder), "-floop-nest-optimize", "-fno-inline"]
    if not builds_a_loop(command, builder):
        raise MissingError(f"{builder.cc[0]} was built without ISL")
    threads = os.environ.get("OMP_NUM_THREADS") or len(os.sched_getaffinity(0))
    settings = {
        "OpenMP": ["-fopenmp"],
        "own threads": ["-floop-parallelize-all", f"-ftree-parallelize-loops={threads}"],
    }
    description = describe(command, "restrict and constant sides", settings)
    return Compiler(description, command, with_fixed_arrays, settings, f"{builder.folder}/graphite")


def find_clang(builder: Builder) -> tuple[list[str], list[str]]:
    """The command of CLANG, or else of the newest clang on the path; and its OpenMP flags."""
    names = (path.name for folder in os.get_exec_path() for path in Path(folder).glob("clang-*"))
    versions = [int(found[1]) for name in names if (found := re.fullmatch(r"clang-(\d+)", name))]
    name = os.environ.get("CLANG") or (f"clang-{max(versions)}" if versions else "clang")
    command = [name, *serial_flags(builder)]
    for openmp in CLANG_OPENMP:
        if builds_a_loop([*command, *openmp], builder):
            return command, openmp
    raise MissingError(f"there is no {name} with OpenMP")


def clang(builder: Builder) -> Compiler:
    command, openmp = find_clang(builder)
    command += openmp
    settings = {f"{bits}-bit": [f"-mprefer-vector-width={bits}"] for bits in (256, 512)}
    description = describe(command, "restrict", settings)
    return Compiler(description, command, with_restrict, settings, f"{builder.folder}/clang")


def llvm_options(*options: str) -> list[str]:
    return [word for option in options for word in ("-mllvm", f"-{option}")]


def polly(builder: Builder) -> Compiler:
    command, openmp = find_clang(builder)
    command += llvm_options("polly", "polly-ignore-aliasing", "polly-invariant-load-hoisting")
    if not builds_a_loop(command, builder):
        raise MissingError(f"{command[0]} was built without Polly")
    # OpenMP's outlining hides the time loop from Polly, so it may also make its own threads.
    own_threads = [*llvm_options("polly-parallel"), "-l:libgomp.so.1"]
    untiled = llvm_options("polly-tiling=false")
    # The default tiles, of 32 along every axis, cut the rows too short to stream.
    long_tiles = llvm_options("polly-tile-sizes=16,16,1024,1024")
    settings = {
        "OpenMP, untiled": openmp + untiled,
        "OpenMP, tiled": openmp + long_tiles,
        "own threads, untiled": own_threads + untiled,
        "own threads, tiled": own_threads + long_tiles,
    }
    description = describe(command, "restrict", settings)
    return Compiler(description, command, with_restrict, settings, f"{builder.folder}/polly")
