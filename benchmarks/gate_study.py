#!/usr/bin/env python3
"""Measures how often `mwbench compare` raises a false alarm, and how often it catches a planted slowdown.

    gate_study.py measure STUDY --transport udp --rounds 100     on an idle machine; resumes
    gate_study.py judge STUDY                                    prints the rates as Markdown

A round has an `mwbench run` of a short ping-pong for each plant, interleaved with the base. Both go through
`executable=` and the preloaded tests/tools/slow_send.cpp, so they differ only in the delay. Build with the
preset `test`.
"""

import argparse
import itertools
import json
import shlex
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from large_results import Document, read_summary, write_summary

ROUND_REPEATS = 10
PING_PONG = ["ping-pong", "--count", "1000", "--warmup", "200", "--format", "none"]


@dataclass(frozen=True)
class Plant:
    label: str
    # In median round trips.
    delay: float
    every_send: int = 1


BASE = Plant("base", 0)
PLANTS = [Plant("identical", 0), Plant("slower", 0.1), Plant("stalling", 10, every_send=50)]


def write_slowed_executable(file: Path, build: Path, delay_ns: int, every: int = 1) -> None:
    """Writes a wrapper for `executable=`. Only the worker that gets the lock is slowed, so that a round
    trip meets the delay once."""
    file.write_text(f"""#!/bin/sh
exec 9<"$0"
flock --nonblock 9 && export LD_PRELOAD={shlex.quote(str(build / "libslow_send.so"))}
SLOW_SEND_NS={delay_ns} SLOW_SEND_EVERY={every} exec {shlex.quote(str(build / "mwbench"))} "$@"
""")
    file.chmod(0o755)


def median_round_trip(summary: Document) -> float:
    return float(statistics.median(t["rtt_ns"]["p50"] for t in summary["trials"] if t["label"] == "base"))


def run(build: Path, variants: list[str], cpus: str, repeats: int, seed: int, out: Path) -> None:
    """`out` appears only once the run is whole."""
    draft = out.with_name("unfinished")
    subprocess.run([str(build / "mwbench"), "run", *PING_PONG, "-t", ",".join(variants), "--strict", "--cpus", cpus,
                    "--repeat", str(repeats), "--seed", str(seed), "--out", str(draft), "--overwrite"],
                   check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    draft.rename(out)


def measure(build: Path, folder: Path, transport: str, cpus: str, rounds: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    folder.mkdir(parents=True, exist_ok=True)
    latest = folder / "pilot"
    if not latest.exists():
        run(build, [f"{transport},label=base"], cpus, 3, 0, latest)
    for number, plant in itertools.product(range(1, rounds + 1), PLANTS):
        out = folder / f"round-{number:04}-{plant.label}"
        if not out.exists():
            if time.monotonic() > deadline:
                return
            # From the run before, because a machine's speed drifts.
            median = median_round_trip(read_summary(latest))
            variants = []
            for side in (BASE, plant):
                file = folder / side.label
                write_slowed_executable(file, build, round(side.delay * median), side.every_send)
                variants.append(f"{transport},label={side.label},executable={file}")
            run(build, variants, cpus, ROUND_REPEATS, number, out)
            print(transport, out.name, flush=True)
        latest = out


def comparisons(build: Path, rounds: list[Document], label: str, repeats: int, flags: list[str]) -> list[Document]:
    """What the gate says about the variant in each block of so many consecutive
    repeats. No trial is in two blocks."""
    trials = [trial for summary in rounds if any(trial["label"] == label for trial in summary["trials"])
              for trial in summary["trials"] if trial["label"] in ("base", label)]
    size = 2 * repeats
    answers = []
    with tempfile.TemporaryDirectory() as folder:
        command = [str(build / "mwbench"), "compare", folder, "--base", "base", "--new", label, "--json", *flags]
        for start in range(0, len(trials) - size + 1, size):
            block = [{**trial, "repeat": 1 + place // 2} for place, trial in enumerate(trials[start:start + size])]
            write_summary(Path(folder), rounds[0], block)
            answers.append(json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout))
    return answers


def rows_of(answers: list[Document], metric: str) -> list[Document]:
    return [row for answer in answers for row in answer["comparisons"] if row["metric"] == metric]


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"


def caught(answers: list[Document], metric: str) -> str:
    return share([row["verdict"] == "regression" for row in rows_of(answers, metric)])


def rates(build: Path, rounds: list[Document], repeats: int, flags: list[str]) -> list[str]:
    identical, slower, stalling = (comparisons(build, rounds, plant.label, repeats, flags) for plant in PLANTS)
    changes = [row["change"] for row in rows_of(slower, "p50")]
    return [share([answer["exit_status"] == 1 for answer in identical]), caught(slower, "p50"),
            caught(stalling, "p99"), caught(stalling, "p50"),
            f"{statistics.median(changes):+.1%}" if changes else "-"]


def judge(build: Path, study: Path) -> None:
    titles = ["Transport", "Repeats", "Test",  "False alarms", "10% slower: caught",
              "2% stall: caught by p99", "2% stall: caught by p50", "Slowdown as measured"]
    lines = [titles, ["---"] + ["---:"] * (len(titles) - 1)]
    remarks = []
    for folder in sorted(study.iterdir()):
        rounds = [read_summary(one) for one in sorted(folder.glob("round-*"))]
        for repeats, paired in itertools.product([10, 20, 40], [False, True]):
            cells = rates(build, rounds, repeats, ["--paired"] if paired else [])
            lines.append([folder.name, str(repeats), "`--paired`" if paired else "default", *cells])
        notices = [[n["code"] for n in trial["notices"]] for summary in rounds for trial in summary["trials"]]
        disturbed = sum("cpu_hog" in codes for codes in notices)
        remarks.append(f"{folder.name}: another program ran beside {disturbed} of {len(notices)} trials.")
    print(*(f"| {' | '.join(cells)} |" for cells in lines), "", *remarks, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["measure", "judge"])
    parser.add_argument("study", type=Path, help="the folder that holds the rounds")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--transport", default="udp", help="one that sends through a socket")
    parser.add_argument("--cpus", default="auto", help="as for mwbench run")
    parser.add_argument("--rounds", type=int, default=100, help="in all, with those already there")
    parser.add_argument("--seconds", type=float, default=3600, help="start no run after so long")
    given = parser.parse_args()
    build, study = given.build.resolve(), given.study.resolve()
    if given.step == "measure":
        folder = study / f"{given.transport}-cpus-{given.cpus}"
        measure(build, folder, given.transport, given.cpus, given.rounds, given.seconds)
    else:
        judge(build, study)


if __name__ == "__main__":
    main()
