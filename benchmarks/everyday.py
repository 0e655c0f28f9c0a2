"""Times what else users do, at one size and at ten times that, and prints a Markdown table."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from large_results import many_nights, many_trials
from machine import BUILD, Words, output_of

ORDINARY = ["--priority", "none"]


def cost_of(words: Words, folder: Path) -> str:
    """Wall time, and the peak memory of its largest process."""
    began = time.monotonic()
    run = subprocess.Popen([BUILD / "mwbench", *map(str, words)], cwd=folder, stdout=subprocess.DEVNULL,
                           stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    run.returncode = os.waitstatus_to_exitcode(status)
    if run.returncode != 0:
        raise RuntimeError(f"mwbench {' '.join(map(str, words))} exited with {run.returncode}")
    return f"{time.monotonic() - began:.3f} s, {usage.ru_maxrss / 1024:.0f} MiB"


def workloads(folder: Path) -> list[tuple[str, int, Callable[[int], Words]]]:
    """A description, the smaller amount, and the command for an amount."""
    real = folder / "real"
    output_of([BUILD / "mwbench", "run", "ping-pong", "-t", "udp,tcp", "--count", 200, *ORDINARY, "--out", real])
    flood = ["run", "queue-flood", "-t", "shm", "--size", 50, *ORDINARY]
    return [
        ("`--dry-run` of {:,} trials", 1000, lambda n: ["run", "ping-pong", "--size", f"8..{7 + n}:+1", "--dry-run"]),
        ("{:,} samples as CSV, with the report", 1_000_000, lambda n: [*flood, "--count", n, "--out", f"csv-{n}"]),
        ("`report` on {:,} samples", 1_000_000, lambda n: ["report", f"csv-{n}"]),
        ("{:,} samples as JSON", 200_000, lambda n: [*flood, "--count", n, "--format", "json"]),
        ("{:,} samples, an hour at 10 kHz, analysed", 3_600_000, lambda n: [*flood, "--count", n, "--format", "none"]),
        ("{} subscribers on `tcp`", 10, lambda n: ["run", "queue-flood", "-t", "tcp", "--size", 50, "--count", 1000,
                                                   "--subscribers", n, *ORDINARY]),
        ("Ten round trips of {:,} KiB on `tcp`", 6554, lambda n: ["run", "ping-pong", "-t", "tcp", "--size", f"{n}KiB",
                                                                  "--count", 10, "--warmup", 1, *ORDINARY]),
        ("`compare` of {:,} trials", 100, lambda n: ["compare", *(
            many_trials(real, folder / f"many-{n}-{seed}", n, seed=seed) for seed in (1, 2))]),
        ("`report` on {} nights", 37, lambda n: ["report", *many_nights(real, folder / f"nights-{n}", n),
                                                 "--html", "trend.html"]),
    ]


def main() -> None:
    print("| Work | Cost | Cost of a tenth |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for command in ["--version", "list"]:
            print(f"| `{command}` | {cost_of([command], folder)} | |")
        for work, amount, words in workloads(folder):
            small, large = (cost_of(words(n), folder) for n in (amount, 10 * amount))
            print(f"| {work.format(10 * amount)} | {large} | {small} |", flush=True)


if __name__ == "__main__":
    main()
