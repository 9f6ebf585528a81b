"""Where a random program's regions run: its options, and how it is started there."""

from dataclasses import dataclass
from pathlib import Path

# The idioms that a target leaves to the CPU, with a warning.
LACKING = {"cuda": {"type-long-double"}}


@dataclass
class Place:
    """Devices are the stand-ins in BUILD."""

    build: Path
    cache: Path
    target: str

    @property
    def options(self):
        return [f"-fplugin-arg-stencil-target={self.target}"]

    @property
    def libraries(self):
        return [f"-L{self.build}", f"-Wl,-rpath,{self.build}", "-lstencil", "-lm"]

    def environment(self, run):
        settings = {"OMP_WAIT_POLICY": "passive", "STENCIL_REPORT": "1"} | run.environment
        if self.target == "cuda":
            settings["LD_LIBRARY_PATH"] = str(self.build / "standins/lib")
            settings["STANDIN_CUDA_SEED"] = str(run.steps)
        if self.target != "cpu":
            settings["STENCIL_CACHE"] = str(self.cache)
            if "STENCIL_TARGET" in settings:
                settings["STENCIL_TARGET"] = self.target
        return settings

    def was_reached(self, report):
        return f" target={self.target} " in report
