"""The stand-in for a Wafer-Scale Cluster's client. The cluster is this machine."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from cerebras.sdk.runtime import sdkruntimepybind

_TOOLS = Path(__file__).parents[3] / "bin"


class SdkCompiler:
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def compile(self, folder: str, layout: str, options: str, out_path: str = ".") -> str:
        """Returns the artifact: a folder in OUT_PATH that holds what cslc made."""
        artifact = os.path.abspath(tempfile.mkdtemp(prefix="cs_", dir=out_path))
        command = [_TOOLS / "cslc", layout, *shlex.split(options)]
        subprocess.run([*command, "-o", f"{artifact}/out"], cwd=folder, check=True)
        return artifact


class SdkRuntime(sdkruntimepybind.SdkRuntime):
    def __init__(self, artifact: str, simulator: bool = False) -> None:
        super().__init__(f"{artifact}/out")

    def __enter__(self) -> Self:
        self.load()
        self.run()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()


class SdkLauncher:
    """Runs commands in a folder that has only the artifact's contents, and what was staged."""

    def __init__(self, artifact: str, simulator: bool = False) -> None:
        self._simulator = simulator
        self._folder = tempfile.mkdtemp()
        shutil.copytree(artifact, self._folder, dirs_exist_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        shutil.rmtree(self._folder)

    def stage(self, path: str) -> None:
        shutil.copy(path, self._folder)

    def run(self, command: str) -> str:
        if self._simulator == ("%CMADDR%" in command):
            raise ValueError("a wafer needs %CMADDR% in the command, and a simulator refuses it")
        words = [word.replace("%CMADDR%", "") for word in shlex.split(command)]
        words[0] = str(_TOOLS / words[0])
        return subprocess.check_output(words, cwd=self._folder, text=True)
