"""The peers for which the examples are rewritten in Python: Devito and Halide.

Each case runs in a process of its own, which compiles and tunes once and then runs on request.
serve.py is the other end.
"""

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from builds import Builder
from cases import BENCH, EXAMPLES
from peers.entrant import PEERS, Contest, Entry, Lap, MissingError
from runs import TIMEOUT_SECONDS, BenchError, execute


@dataclass(frozen=True)
class Language:
    description: str
    command: list[str]
    cases: list[str]
    data_library: Path

    def expresses(self, case: str) -> bool:
        return case in self.cases

    @contextmanager
    def enter(self, contest: Contest) -> Iterator[Entry]:
        arguments = [self.data_library, contest.results(), contest.source.stem, *contest.size]
        with (
            tempfile.TemporaryFile("w+") as log,
            subprocess.Popen(
                [*self.command, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
            ) as server,
        ):

            def receive() -> str:
                assert server.stdout
                watchdog = threading.Timer(TIMEOUT_SECONDS, server.kill)
                watchdog.start()
                try:
                    line = bytes(server.stdout.readline()).decode()
                finally:
                    watchdog.cancel()
                if not line:
                    status = server.wait()
                    log.seek(0)
                    raise BenchError(f"status {status}\n{log.read()}")
                return line.strip()

            def run(_expected: str) -> Lap:
                assert server.stdin
                if server.poll() is None:
                    server.stdin.write(b"\n")
                return Lap(*map(float, receive().split()))

            try:
                yield Entry(receive(), run)
            finally:
                server.kill()


def load(package: str, python: str, builder: Builder) -> Language:
    search_path = os.pathsep.join(filter(None, [str(BENCH), os.environ.get("PYTHONPATH")]))
    command = ["env", f"PYTHONPATH={search_path}", python, "-m", f"peers.{package}_cases"]
    try:
        execute([python, "-c", f"import {package}"])
    except (BenchError, OSError) as error:
        raise MissingError(f"{python} cannot import {package}") from error
    cases, _, description = execute(command).stdout.partition("\n")
    library = builder.folder / "libcase.so"
    flags = ["-O2", "-ffp-contract=off", "-shared", "-fPIC", f"-I{EXAMPLES}"]
    execute([*builder.cc, *flags, str(PEERS / "data.c"), "-o", str(library)])
    return Language(description.strip(), command, cases.split(), library)
