"""Compile a case, plain or with the plugin, as the command line asks."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cases import EXAMPLES
from runs import execute

TUNED = ["-O3", "-march=native", "-fopenmp", "-ffp-contract=off"]
EVERYDAY = ["-O2", "-ffp-contract=off"]
STRICT = "-fplugin-arg-stencil-strict=all"
# For each value of STENCIL_ISA, the processor that the plain build may assume.
ARCHITECTURES = {"portable": "x86-64", "avx2": "x86-64-v3", "avx512": "x86-64-v4"}


def plugin_flags(build: Path) -> list[str]:
    return [f"-fplugin={build}/stencil.so", f"-L{build}", f"-Wl,-rpath,{build}", "-lstencil"]


@dataclass(frozen=True)
class Program:
    command: list[str]
    compile_seconds: float


@dataclass(frozen=True)
class Builder:
    cc: list[str]
    build: Path
    isa: str | None

    @property
    def folder(self) -> Path:
        return self.build / "bench"

    @property
    def tuned_flags(self) -> list[str]:
        march = f"-march={ARCHITECTURES[self.isa] if self.isa else 'native'}"
        return [march if flag.startswith("-march=") else flag for flag in TUNED]

    def compile(self, source: Path, name: str, flags: Sequence[str]) -> Program:
        """Warnings are passed on, since one may say that a loop stays as written."""
        path = str(self.folder / f"{source.stem}-{name}")
        compiler = execute([*self.cc, str(source), f"-I{EXAMPLES}", *flags, "-lm", "-o", path])
        sys.stderr.write(compiler.stderr)
        settings = ["env", f"STENCIL_ISA={self.isa}"] if self.isa else []
        return Program([*settings, path], compiler.wall_seconds)

    def plain(self, source: Path) -> Program:
        return self.compile(source, "plain", self.tuned_flags)

    def tuned(self, source: Path, name: str = "tuned", *flags: str) -> Program:
        plugin = [*plugin_flags(self.build), STRICT]
        return self.compile(source, name, [*self.tuned_flags, *plugin, *flags])

    def everyday(self, source: Path) -> Program:
        return self.compile(source, "everyday", [*EVERYDAY, *plugin_flags(self.build), STRICT])


def common_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cases", nargs="*", help="default: all")
    parser.add_argument("--cc", default="gcc", help="the compiler that the plugin was built for")
    parser.add_argument("--build", type=Path, default=Path("build"), help="where stencil.so is")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each build (default: 3)")
    parser.add_argument("--isa", choices=ARCHITECTURES, help="hold both builds to these vectors")
    return parser


def prepare(
    parser: argparse.ArgumentParser, arguments: argparse.Namespace, known: Sequence[str]
) -> tuple[Builder, list[str]]:
    """Check the common arguments, and give the builder and the cases that they ask for."""
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    for case in arguments.cases:
        if case not in known:
            parser.error(f"no case is called {case}; there are {', '.join(known)}")
    builder = Builder(shlex.split(arguments.cc), arguments.build.resolve(), arguments.isa)
    builder.folder.mkdir(parents=True, exist_ok=True)
    return builder, list(dict.fromkeys(arguments.cases or known))
