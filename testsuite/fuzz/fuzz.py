#!/usr/bin/env python3
"""Compares random stencil programs built with the plugin against their plain builds."""

import argparse
import difflib
import functools
import os
import sys
import tempfile
import textwrap
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import idioms
from flows import generate_flow
from generate import ImpossibleSelection, Selection, generate_case
from pipeline import generate_pipeline
from places import LACKING, Place
from rows import generate_rows
from shrink import shrink
from solvers import generate_solver, without_openmp
from spellings import generate_spelled
from trial import HERE, KINDS, Bench, arguments, sources_of
from wafer import for_wafer

SHRINKS_PER_SIGNATURE = 3
SUSPECTS_SHOWN = 5
MESSAGES_SHOWN = 5


def idiom_list(text):
    names = frozenset(text.split(","))
    for name in sorted(names.difference(idioms.ALL)):
        hint = "".join(f"; try {close}" for close in difflib.get_close_matches(name, idioms.ALL, 1))
        raise argparse.ArgumentTypeError(f"unknown idiom {name!r}{hint}")
    return names


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options():
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=textwrap.fill("idioms: " + " ".join(idioms.ALL), 79, break_on_hyphens=False),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add_idioms = functools.partial(add, type=idiom_list, default=frozenset(), metavar="IDIOM,...")
    add("--seed", type=int, default=1, help="the first seed (default: 1)")
    add("--count", type=positive, default=100, help="how many programs (default: 100)")
    add("--jobs", type=positive, default=1, help="programs tried at once (default: 1)")
    add("--pipelines", action="store_true", help="chains of nests, in place of mixed idioms")
    add("--rows", action="store_true", help="single nests with all that vector kernels handle")
    add("--blocks", action="store_true", help="with --rows: their loops cut into blocks")
    add("--solvers", action="store_true", help="host accesses, reductions and tests, in two files")
    add("--flows", action="store_true", help="routines that are given views, tables and levels")
    add(
        "--spellings", action="store_true", help="loops over offsets, and values that are handed on"
    )
    add_idioms("--only", help="use no idiom but these")
    add_idioms("--without", help="use none of these")
    add_idioms("--with", dest="required", help="use all of these in every program")
    add("--build", type=Path, default=HERE.parents[1] / "build", metavar="DIR", help="the plugin's")
    add("--target", choices=["cpu", "cuda", "csl"], default="cpu", help="a device's stand-in")
    add("--distribute", action="store_true", help="under mpirun, on 2 to 4 ranks")
    add("--cc", default=os.environ.get("CC", "gcc"), help="the compiler (default: $CC or gcc)")
    add("--keep", type=Path, metavar="DIR", help="leave each failure there, with a script")
    add("--no-shrink", action="store_true", help="report failures as they were generated")
    add("--show", type=int, metavar="SEED", help="print that program and stop")
    add(
        "--self-check", action="store_true", help="test the programs themselves, without the plugin"
    )
    add("--verbose", action="store_true", help="print a line for passes too")
    return parser.parse_args()


def describe(case):
    lines = [f"options: {' '.join(case.options)}"]
    for run in case.runs:
        settings = " ".join(f"{name}={value}" for name, value in run.environment.items())
        lines.append(f"run: {settings} ./program {' '.join(arguments(run))}")
    return "".join(sources_of(case).values()) + "".join(f"// {line}\n" for line in lines)


class Tally:
    def __init__(self):
        self.programs = 0
        self.idiom_counts = Counter()
        self.pass_counts = Counter()
        self.failures = {kind: [] for kind in KINDS}
        self.signatures = Counter()

    def add(self, case, failure):
        self.programs += 1
        self.idiom_counts.update(case.program.idioms)
        self.pass_counts.update(case.passes)
        if failure:
            self.failures[failure.kind].append(case.program.idioms)
            self.signatures[failure.signature] += 1

    def suspects(self, kind):
        """Idioms, with their failures, by how many deviations those lie above chance."""
        failed = Counter(name for used in self.failures[kind] for name in used)
        rate = len(self.failures[kind]) / self.programs

        def excess(name):
            expected = rate * self.idiom_counts[name]
            return (failed[name] - expected) / expected**0.5

        ranked = sorted(sorted(failed), key=excess, reverse=True)[:SUSPECTS_SHOWN]
        return [(name, failed[name]) for name in ranked if excess(name) > 0]

    def print(self):
        print(f"\n{self.programs} programs, {self.signatures.total()} failed")
        print("passes:", *(f"{name}={count}" for name, count in sorted(self.pass_counts.items())))
        for kind, failures in self.failures.items():
            print(f"{len(failures):6} {kind}")
            if suspects := self.suspects(kind):
                shares = (f"{name} {count}/{self.idiom_counts[name]}" for name, count in suspects)
                print(f"         idioms: {', '.join(shares)}")
            common = self.signatures.most_common()
            texts = [(text, count) for (other, text), count in common if other == kind and text]
            for text, count in texts[:MESSAGES_SHOWN]:
                print(f"         {count} x {text}")


def report_failure(options, bench, judge, case, failure, is_worth_shrinking):
    print(f"FAIL seed {case.seed}: {failure.kind}: {failure.summary}")
    folder = options.keep and options.keep / f"{failure.kind}-{case.seed}"
    if folder:
        bench.keep(case, failure, folder)
    if options.no_shrink or not is_worth_shrinking:
        return
    case, failure = shrink(case, failure, judge)
    if folder:
        bench.keep(case, failure, folder / "shrunk")
        print(f"    shrunk to {' '.join(sorted(case.program.idioms))} in {folder / 'shrunk'}")
    else:
        print(textwrap.indent(describe(case) + failure.log, "    "))


def fuzz(options, generate, bench):
    judge = functools.partial(bench.judge, self_check=options.self_check)

    def attempt(seed):
        case = generate(seed)
        return case, judge(case)

    tally = Tally()
    pool = ThreadPoolExecutor(options.jobs)
    try:
        # With one job, shrinking must not run beside the next program.
        each = pool.map if options.jobs > 1 else map
        for case, failure in each(attempt, range(options.seed, options.seed + options.count)):
            tally.add(case, failure)
            if failure:
                is_novel = tally.signatures[failure.signature] <= SHRINKS_PER_SIGNATURE
                report_failure(options, bench, judge, case, failure, is_novel)
            elif options.verbose:
                print(f"PASS seed {case.seed}")
    except KeyboardInterrupt:
        print("interrupted")
    finally:
        pool.shutdown(cancel_futures=True)
    if tally.programs:
        tally.print()
    return 0 if tally.programs == options.count and not tally.signatures else 1


def main():
    sys.stdout.reconfigure(line_buffering=True)
    options = parse_options()
    without = options.without | LACKING.get(options.target, set())
    selection = Selection(options.only, without, options.required)
    is_special = options.pipelines or options.rows or options.solvers or options.flows
    if (is_special or options.spellings) and options.target == "csl":
        return "fuzz: only the programs of mixed idioms are made for the wafer"

    def generate(seed):
        if options.spellings:
            return generate_spelled(seed)
        if options.flows:
            return generate_flow(seed)
        if options.solvers:
            case = generate_solver(seed)
            return (
                case if options.target == "cpu" and not options.distribute else without_openmp(case)
            )
        if options.rows:
            return generate_rows(seed, options.blocks)
        case = generate_pipeline(seed) if options.pipelines else generate_case(seed, selection)
        return for_wafer(case) if options.target == "csl" else case

    if options.show is not None:
        print(describe(generate(options.show)), end="")
        return 0
    build = options.build.resolve()
    if not options.self_check and not (build / "stencil.so").exists():
        return f"fuzz: no stencil.so in {build}; run make, or name the folder with --build"
    with tempfile.TemporaryDirectory(prefix="stencil-fuzz-") as scratch:
        place = Place(build, Path(scratch) / "cache", options.target, options.distribute)
        return fuzz(options, generate, Bench(options.cc, place, Path(scratch)))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ImpossibleSelection as error:
        sys.exit(f"fuzz: {error}")
