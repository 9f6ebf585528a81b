"""Where a random program's regions run: its options, and how it is started there."""

import os
from dataclasses import dataclass
from pathlib import Path

import wafer

# The idioms that a target leaves to the CPU, with a warning.
LACKING = {"cuda": {"type-long-double"}, "csl": wafer.LACKING}

# Open MPI stays on this machine, and takes more ranks than cores.
MPI_SETTINGS = dict(
    line.split("=") for line in (Path(__file__).parents[1] / "lib/mpi.env").read_text().split()
)


@dataclass
class Place:
    """Devices are the stand-ins in BUILD."""

    build: Path
    cache: Path
    target: str
    distributes: bool

    @property
    def options(self):
        keys = [f"target={self.target}", *["distribute"] * self.distributes]
        return [f"-fplugin-arg-stencil-{key}" for key in keys]

    @property
    def libraries(self):
        names = [*["-lstencil_mpi"] * self.distributes, "-lstencil", "-lm"]
        return [f"-L{self.build}", f"-Wl,-rpath,{self.build}", *names]

    def launcher(self, run):
        ranks = 2 + (run.steps + sum(run.extents)) % 3
        return ["mpirun", "-n", str(ranks)] * self.distributes

    def environment(self, run):
        settings = {"OMP_WAIT_POLICY": "passive", "STENCIL_REPORT": "1"} | run.environment
        if self.distributes:
            settings |= MPI_SETTINGS
        if self.target == "cuda":
            settings["LD_LIBRARY_PATH"] = str(self.build / "standins/lib")
            settings["STANDIN_CUDA_SEED"] = str(run.steps)
        if self.target == "csl":
            settings["PATH"] = f"{self.build}/standins/bin:{os.environ['PATH']}"
            settings = wafer.wafer_settings(run) | settings
        if self.target != "cpu":
            settings["STENCIL_CACHE"] = str(self.cache)
            if "STENCIL_TARGET" in settings:
                settings["STENCIL_TARGET"] = self.target
        return settings

    def was_reached(self, report):
        return f" target={self.target} " in report and (" ranks=" in report) == self.distributes
