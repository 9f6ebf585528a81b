"""Checks gcc-stencil on a card. It needs only its folder, a CUDA driver, NVRTC and Python 3.10."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
PARTS = ["examples", "tests", "random", "sanitizer", "bench"]
SANITIZER_TOOLS = ["memcheck", "racecheck", "synccheck"]
TIMEOUT_SECONDS = 120


def check(run: dict, launcher: list[str], cache: str) -> tuple[str | None, bool]:
    """What went wrong, if anything; and whether the card did any of the work."""
    name, *words = run["command"]
    command = [*launcher, str(HERE / "programs" / name), *words]
    settings = {"OMP_NUM_THREADS": "2", "STENCIL_CACHE": cache} | run["environment"]
    settings |= {"STENCIL_TARGET": "cuda", "STENCIL_REPORT": "1"}
    again = shlex.join([*map("=".join, settings.items()), *command])
    try:
        ended = subprocess.run(
            command,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"{again}: no end within {TIMEOUT_SECONDS} seconds", False
    lines = ended.stdout.splitlines(keepends=True)
    is_on_card = " target=cuda " in ended.stderr
    if ended.returncode:
        return f"{again}: status {ended.returncode}\n{ended.stdout[-2000:]}{ended.stderr}", False
    if "".join(line for line in lines if not line.startswith("=========")) != run["output"]:
        return f"{again}: the output differs from the plain build's\n{ended.stderr}", is_on_card
    if run["part"] == "examples" and not is_on_card:
        return f"{again}: it did not run on the card\n{ended.stderr}", False
    return None, is_on_card


def check_part(part: str, options: argparse.Namespace, cache: str) -> bool:
    runs = json.loads((HERE / "runs.json").read_text())
    if options.smoke:
        runs = [run for run in runs if run["part"] != "examples" or len(run["command"]) == 1]
    if part != "sanitizer":
        work = [(run, []) for run in runs if run["part"] == part]
    elif shutil.which("compute-sanitizer"):
        work = [
            (run, ["compute-sanitizer", "--error-exitcode=1", f"--tool={tool}"])
            for run in runs
            if run["part"] == "examples" and len(run["command"]) == 1
            for tool in SANITIZER_TOOLS
        ]
    else:
        print("UNSUPPORTED: sanitizer: compute-sanitizer is not on the path")
        return True

    started, failed, on_card = time.monotonic(), 0, 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for failure, is_on_card in pool.map(lambda each: check(*each, cache), work):
            on_card += is_on_card
            if failure:
                failed += 1
                print(f"FAIL: {failure.rstrip()}")
    seconds = time.monotonic() - started
    print(f"{part}: {len(work)} runs, {on_card} on the card, {failed} failed, in {seconds:.0f} s")
    return not failed and on_card > 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"default: {' '.join(PARTS)}")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    parser.add_argument("--smoke", action="store_true", help="only small sizes, for the stand-in")
    options = parser.parse_args()
    if unknown := set(options.parts).difference(PARTS):
        parser.error(f"there is no part called {min(unknown)}")
    sys.stdout.reconfigure(line_buffering=True)
    folders = [str(HERE / "programs"), os.environ.get("LD_LIBRARY_PATH")]
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))

    bench = [sys.executable, "-B", HERE / "gpu.py", "--programs", HERE / "bench", "--rounds", "1"]
    with tempfile.TemporaryDirectory() as cache:
        passed = [
            subprocess.call([*bench, *["--smoke"] * options.smoke]) == 0
            if part == "bench"
            else check_part(part, options, cache)
            for part in options.parts
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
