"""Compiles and runs one case, and says how it failed."""

import itertools
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import idioms
from emit import emit_program
from flows import Flow
from solvers import Solver
from spec import Run
from wafer import LEFT_TO_CPU

HERE = Path(__file__).resolve().parent
COMPILE_SECONDS = 60
RUN_SECONDS = 120
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]

# Gravest first. A bad program is the generator's fault or GCC's, not the plugin's.
KINDS = [
    "bad-program",
    "compiler-crash",
    "compiler-timeout",
    "run-crash",
    "run-timeout",
    "wrong-output",
    "refused",
    "warned",
    "no-generated-code",
    "fell-back",
]

# What the compiler's notes say when a pass has changed a program.
PASS_NOTES = {
    "chunks": "for each chunk it reduces",
    "time-tile": "stencil: time-tiled",
    "by-domain": "fused by domain",
    "into-consumer": "fused by access into its consumer",
    "into-producer": "fused by access into its producer",
    "blocks": "kept in blocks",
    "k-cache": "k-cache of",
    "demotion": "in scratch memory",
    "strips": "in strips of",
    "untiled": "loops over blocks removed",
    "vectors": " lanes across ",
    "interleaved": " interleaved",
    "strided": " strided",
    "gathered": " gathered",
    "lane-private": " for each lane",
    "pieces": "in pieces",
    "in-order": "then in order",
    "reciprocals": "; reciprocals",
    "unchecked-reciprocals": "; unchecked reciprocals",
}
# And what the run-time report has.
RUN_KEYS = {
    "ran-fused": " fused=",
    "streamed": " depth=",
    "unqueued": " unqueued=",
    "regridded": " regridded=",
    "cones": " cones=",
    "probed": " probed_tests=",
    "dropped": " dropped_sweeps=",
}


@dataclass
class Failure:
    kind: str
    summary: str
    log: str = ""
    run: Run | None = None

    @property
    def signature(self):
        """Equal for failures of one kind whose messages differ only in names and numbers."""
        if self.kind == "wrong-output":
            return (self.kind, "")
        return (self.kind, re.sub(r"'[^']*'|0x\w+|\d+", "_", self.summary))


@dataclass
class Outcome:
    status: int | None  # None after a timeout.
    stdout: str
    stderr: str


def execute(command, folder, seconds, settings=None):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("STENCIL_", "OMP_"))}
    with subprocess.Popen(
        command,
        cwd=folder,
        env=inherited | {"LC_ALL": "C"} | (settings or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        process_group=0,
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # The group includes the driver's cc1.
            return Outcome(None, *process.communicate())
    return Outcome(process.returncode, stdout, stderr)


def messages(text, severity):
    return re.findall(rf"{severity}: (.*)", text)


def arguments(run):
    return [str(number) for number in (run.steps, *run.extents)]


def first_difference(expected, actual):
    pairs = itertools.zip_longest(expected.splitlines(), actual.splitlines())
    return next((f"expected {a!r}, got {b!r}" for a, b in pairs if a != b), "line ends differ")


def describe_exit(outcome):
    if outcome.status is None:
        return f"no end within {RUN_SECONDS} seconds"
    if outcome.status < 0:
        return signal.strsignal(-outcome.status)
    complaints = (line for line in outcome.stderr.splitlines() if " runs=" not in line)
    return f"exit status {outcome.status}: {next(complaints, '')}"


class Bench:
    """A compiler and a plugin build, with a scratch folder that the caller owns."""

    def __init__(self, compiler, place, scratch):
        self.compiler = shlex.split(compiler)
        self.place = place
        self.scratch = scratch
        self.support = scratch / "support.o"
        source = HERE / "support.c"
        subprocess.run(
            [*self.compiler, "-O2", "-fPIC", "-c", source, "-o", self.support], check=True
        )

    def plain_command(self, case, options, output, support):
        common = ["-ffp-contract=off", *sources_of(case), str(support), "-o", output]
        return [*self.compiler, *options, *common, "-lm"]

    def plugin_command(self, case, support):
        options = [*case.options, f"-fplugin={self.place.build}/stencil.so", *case.plugin_options]
        options += ["-fplugin-arg-stencil-report=all", *self.place.options]
        if not case.program.is_hostile and self.place.target != "csl":
            options.append("-fplugin-arg-stencil-strict")
        return self.plain_command(case, options, "stencil", support)[:-1] + self.place.libraries

    def run_command(self, executable, run):
        launcher = self.place.launcher(run) if executable == "stencil" else []
        return [*launcher, f"./{executable}", *arguments(run)]

    def judge(self, case, self_check=False):
        """The gravest failure of CASE, or None."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            write_sources(case, Path(folder))
            trial = Trial(self, case, folder)
            failures = list(trial.self_check() if self_check else trial.compare())
        return min(failures, key=lambda failure: KINDS.index(failure.kind), default=None)

    def keep(self, case, failure, folder):
        """Leaves in FOLDER all that is needed to see FAILURE again."""
        folder.mkdir(parents=True, exist_ok=True)
        write_sources(case, folder)
        shutil.copy(HERE / "support.c", folder)
        lines = [
            "#!/bin/sh",
            "set -e",
            'cd "$(dirname "$0")"',
            shlex.join(self.plain_command(case, case.options, "plain", "support.c")),
            shlex.join(self.plugin_command(case, "support.c")),
        ]
        if run := failure.run:
            settings = shlex.join(map("=".join, self.place.environment(run).items()))
            lines += [
                f"export {settings}",
                *(
                    f"{shlex.join(self.run_command(name, run))} >{name}.out"
                    for name in ("plain", "stencil")
                ),
                "diff plain.out stencil.out",
            ]
        script = folder / "reproduce.sh"
        script.write_text("\n".join(lines) + "\n")
        script.chmod(0o755)
        (folder / "failure.txt").write_text(f"{failure.kind}: {failure.summary}\n{failure.log}")


def sources_of(case):
    """The texts, by file name."""
    sources = {"program.c": emit_program(case.program)}
    if isinstance(case.program, Solver | Flow):
        sources["other.c"] = case.program.other_source()
    return sources


def write_sources(case, folder):
    for name, text in sources_of(case).items():
        (folder / name).write_text(text)
    shutil.copy(HERE / "support.h", folder)


class Trial:
    """One case in one folder. Its checks yield failures, and stop after a fatal one."""

    def __init__(self, bench, case, folder):
        self.bench = bench
        self.case = case
        self.folder = folder
        self.may_skip_device = False

    def compile_plain(self, options, output):
        command = self.bench.plain_command(self.case, options, output, self.bench.support)
        return execute(command, self.folder, COMPILE_SECONDS)

    def run(self, executable, run):
        command = self.bench.run_command(executable, run)
        return execute(command, self.folder, RUN_SECONDS, self.bench.place.environment(run))

    def compare(self):
        case = self.case
        plain = self.compile_plain(case.options, "plain")
        if plain.status != 0:
            yield Failure("bad-program", "the plain build fails", plain.stderr)
            return
        command = self.bench.plugin_command(case, self.bench.support)
        built = execute(command, self.folder, COMPILE_SECONDS)
        if built.status != 0:
            yield self.compile_failure(built)
            return
        case.passes.update(name for name, note in PASS_NOTES.items() if note in built.stderr)
        usual = messages(plain.stderr, "warning")
        warnings = [text for text in messages(built.stderr, "warning") if text not in usual]
        self.may_skip_device = any(LEFT_TO_CPU in text for text in warnings)
        warnings = [text for text in warnings if LEFT_TO_CPU not in text]
        if warnings and not case.program.is_hostile:
            yield Failure("warned", warnings[0], built.stderr)
        for run in case.runs:
            if failure := self.compare_run(run):
                yield failure
                if failure.kind not in ("no-generated-code", "fell-back"):
                    return

    def compile_failure(self, built):
        if built.status is None:
            return Failure("compiler-timeout", f"no end within {COMPILE_SECONDS} seconds")
        errors = messages(built.stderr, "error") or ["no message"]
        broken = re.search(
            r"internal compiler error.*|fatal error.*|confused by earlier.*|undefined reference.*"
            r"|ld returned.*|Assembler messages|(?:cannot load|failed to initialize) plugin.*",
            built.stderr,
        )
        if broken or built.status != 1 or self.case.program.is_hostile:
            return Failure("compiler-crash", broken[0] if broken else errors[0], built.stderr)
        return Failure("refused", errors[0], built.stderr)

    def compare_run(self, run):
        expected = self.run("plain", run)
        if expected.status != 0:
            return Failure("bad-program", describe_exit(expected), expected.stderr, run)
        actual = self.run("stencil", run)
        if "columns do not fit" in actual.stderr:
            # The fabric that was drawn is too small, and the product rightly says so.
            run.environment = run.environment | {"STENCIL_CSL_FABRIC": "64x64"}
            actual = self.run("stencil", run)
        if actual.status != 0:
            kind = "run-timeout" if actual.status is None else "run-crash"
            return Failure(kind, describe_exit(actual), actual.stderr, run)
        if actual.stdout != expected.stdout:
            if self.unoptimized_output(run) != expected.stdout:
                return Failure("bad-program", "the plain build differs from -O0", run=run)
            difference = first_difference(expected.stdout, actual.stdout)
            return Failure("wrong-output", difference, actual.stderr, run)
        self.case.passes.update(name for name, key in RUN_KEYS.items() if key in actual.stderr)
        if re.search(r" ranks=[2-9].* halo_steps=([2-9]|\d\d)", actual.stderr):
            self.case.passes.add("deep-halo")
        if re.search(r" ranks=[2-9]", actual.stderr):
            self.case.passes.add("distributed")
        if " target=csl " in actual.stderr and run.must_use_kernels:
            self.case.passes.add("partly-on-wafer" if "reason=" in actual.stderr else "on-wafer")
        if not run.must_use_kernels or self.case.program.is_hostile:
            return None
        counts = re.findall(r" runs=(\d+) fallbacks=(\d+)", actual.stderr)
        reason = "".join(re.findall(r'reason="(.*)"', actual.stderr)[:1]) or "no reason given"
        is_there = self.may_skip_device or self.bench.place.was_reached(actual.stderr)
        if not is_there or not any(int(runs) for runs, _ in counts):
            return Failure("no-generated-code", reason, actual.stderr, run)
        if any(int(fallbacks) for _, fallbacks in counts):
            return Failure("fell-back", reason, actual.stderr, run)
        return None

    def unoptimized_output(self, run):
        self.compile_plain([*self.case.options, "-O0"], "unoptimized")
        return self.run("unoptimized", run).stdout

    def self_check(self):
        """Tests the program and not the plugin: sanitized -O0 against threaded -O2."""
        used = self.case.program.idioms
        # A private counter keeps its outer value only where OpenMP is on.
        openmp = ["-fopenmp"] if "top-counters" in used and used & idioms.OPENMP else []
        builds = {"sanitized": ["-O0", *SANITIZERS, *openmp], "threaded": ["-O2", "-fopenmp"]}
        for name, options in builds.items():
            built = self.compile_plain(options, name)
            if built.status != 0 or built.stderr:
                problems = messages(built.stderr, "(?:error|warning)") or ["no message"]
                yield Failure("bad-program", problems[0], built.stderr)
                return
        for run in self.case.runs:
            outcomes = [self.run(name, run) for name in builds]
            for outcome in outcomes:
                if outcome.status != 0:
                    yield Failure("bad-program", describe_exit(outcome), outcome.stderr, run)
                    return
            if outcomes[0].stdout != outcomes[1].stdout:
                difference = first_difference(*(outcome.stdout for outcome in outcomes))
                yield Failure("bad-program", "the builds differ", difference, run)
                return
