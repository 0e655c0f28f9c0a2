#!/usr/bin/env python3
"""Times `mwbench report` on ten million samples and on a year of nights, and the opening of both pages."""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from large_results import many_nights

ORDINARY = ["--priority", "none", "--cpus", "none", "--cpu-idle", "allow"]
TRIES = 3


def run(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def seconds_for(*command: object) -> float:
    def once() -> float:
        began = time.monotonic()
        run(*command)
        return time.monotonic() - began
    return statistics.median(once() for _ in range(TRIES))


def show(what: str, mwbench: Path, folders: list[Path], page: Path) -> None:
    writing = seconds_for(mwbench, "report", *folders, "--html", page)
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server",
               "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,900",
               "--virtual-time-budget=1000", "--dump-dom", page.as_uri()]
    if run(*browser).count("<svg width=") < 3:
        raise SystemExit(f"the charts of {what} were not drawn")
    print(f"| {what} | {writing:.2f} s | {page.stat().st_size / 1e6:.1f} MB | {seconds_for(*browser):.2f} s |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mwbench", type=Path, default=Path(__file__).parents[1] / "build/mwbench")
    mwbench = parser.parse_args().mwbench.resolve()
    print("| Input | Written in | Size | Chromium starts, draws it and exits in |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        run(mwbench, "run", "queue-flood", "-t", "shm", "--size", "8", "--count", "10M", *ORDINARY,
            "--out", work / "long")
        show("10 million samples, CSV", mwbench, [work / "long"], work / "long.html")

        run(mwbench, "run", "ping-pong", "watermark", "-t", "tcp,udp,shm", "--repeat", "5", "--count", "100",
            "--warmup", "0", *ORDINARY, "--out", work / "night")
        nights = many_nights(work / "night", work / "nights", 365)
        show("365 nights of 30 trials", mwbench, nights, work / "trend.html")


if __name__ == "__main__":
    main()
