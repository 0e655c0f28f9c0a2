#!/usr/bin/env python3
"""Measures how often `mwbench compare` raises a false alarm, and how often it catches a planted slowdown.

    gate_study.py measure STUDY --transport udp --rounds 100     on an idle machine; resumes
    gate_study.py judge STUDY                                    prints the rates as Markdown

A round is one `mwbench run` of a short ping-pong that interleaves four variants. All four go through
`executable=` and the preloaded tests/tools/slow_send.cpp, so they differ only in the delay. Build with the
preset `test`.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Document = dict[str, Any]

ROUND_REPEATS = 10
PING_PONG = ["ping-pong", "--count", "500", "--warmup", "100", "--format", "none"]


@dataclass(frozen=True)
class Plant:
    label: str
    # In median round trips.
    delay: float
    every: int = 1


PLANTS = [Plant("base", 0), Plant("identical", 0), Plant("slower", 0.1), Plant("stalling", 10, every=50)]


def slowed_executable(build: Path, file: Path, delay_ns: int, every: int = 1) -> Path:
    """Writes a wrapper for `executable=`. Only the worker that gets the lock is slowed, so that a round
    trip meets the delay once."""
    file.write_text(f"""#!/bin/sh
exec 9<"$0"
flock --nonblock 9 && export LD_PRELOAD={shlex.quote(str(build / "libslow_send.so"))}
SLOW_SEND_NS={delay_ns} SLOW_SEND_EVERY={every} exec {shlex.quote(str(build / "mwbench"))} "$@"
""")
    file.chmod(0o755)
    return file


def read_summary(folder: Path) -> Document:
    summary: Document = json.loads((folder / "summary.json").read_text())
    return summary


def median_round_trip(summary: Document) -> float:
    return float(statistics.median(t["rtt_ns"]["p50"] for t in summary["trials"] if t["label"] == "base"))


def run(build: Path, variants: list[str], repeats: int, seed: int, out: Path) -> None:
    """`out` appears only once the run is whole."""
    draft = out.with_name("unfinished")
    subprocess.run([str(build / "mwbench"), "run", *PING_PONG, "-t", ",".join(variants), "--strict",
                    "--repeat", str(repeats), "--seed", str(seed), "--out", str(draft), "--overwrite"],
                   check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    draft.rename(out)


def measure(build: Path, folder: Path, transport: str, rounds: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    folder.mkdir(parents=True, exist_ok=True)
    latest = folder / "pilot"
    if not latest.exists():
        run(build, [f"{transport},label=base"], 3, 0, latest)
    for number in range(1, rounds + 1):
        began = time.monotonic()
        out = folder / f"round-{number:04}"
        if not out.exists():
            # From the round before, because a machine's speed drifts.
            median = median_round_trip(read_summary(latest))
            variants = []
            for plant in PLANTS:
                file = slowed_executable(build, folder / plant.label, round(plant.delay * median), plant.every)
                variants.append(f"{transport},label={plant.label},executable={file}")
            run(build, variants, ROUND_REPEATS, number, out)
            print(f"{transport}: round {number} took {time.monotonic() - began:.1f} s", flush=True)
        latest = out
        if 2 * time.monotonic() - began > deadline:
            return


def blocks_of(rounds: list[Document], repeats: int) -> list[Document]:
    """Cuts the rounds into summaries of so many consecutive repeats. No trial is in two of them."""
    trials = [trial for summary in rounds for trial in summary["trials"]]
    size = repeats * len(PLANTS)
    return [{**rounds[0], "planned_trials": size, "trials": trials[start:start + size]}
            for start in range(0, len(trials) - size + 1, size)]


def compare(build: Path, block: Document) -> dict[str, Document]:
    """The gate's answer, with its defaults, for each variant against the base."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "summary.json").write_text(json.dumps(block))
        command = [str(build / "mwbench"), "compare", folder, "--json", "--base", "base", "--new"]
        return {plant.label: json.loads(subprocess.run([*command, plant.label], stdout=subprocess.PIPE).stdout)
                for plant in PLANTS[1:]}


def table_row(answers: list[dict[str, Document]]) -> list[str]:
    def rows(label: str, metric: str) -> list[Document]:
        return [row for answer in answers for row in answer[label]["comparisons"] if row["metric"] == metric]

    def caught(label: str, metric: str) -> int:
        return sum(row["verdict"] == "regression" for row in rows(label, metric))

    false_alarms = sum(answer["identical"]["exit_status"] != 0 for answer in answers)
    counts = [false_alarms, caught("slower", "p50"), caught("stalling", "p99"), caught("stalling", "p50")]
    slowdown = statistics.median(row["change"] for row in rows("slower", "p50"))
    return [str(len(answers)), *(f"{count} ({count / len(answers):.0%})" for count in counts),
            f"{slowdown:+.1%}"]


def judge(build: Path, study: Path) -> None:
    titles = ["Transport", "Repeats", "Comparisons", "False alarms", "10% slower: caught",
              "2% stall: caught by p99", "2% stall: caught by p50", "Slowdown as measured"]
    lines = [titles, ["---"] + ["---:"] * (len(titles) - 1)]
    remarks = []
    for folder in sorted(study.iterdir()):
        rounds = [read_summary(one) for one in sorted(folder.glob("round-*"))]
        for repeats in (5, 10, 20):
            if answers := [compare(build, block) for block in blocks_of(rounds, repeats)]:
                lines.append([folder.name, str(repeats), *table_row(answers)])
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
    parser.add_argument("--rounds", type=int, default=100, help="in all, with those already there")
    parser.add_argument("--seconds", type=float, default=3600, help="start no round that would end later")
    given = parser.parse_args()
    build, study = given.build.resolve(), given.study.resolve()
    if given.step == "measure":
        measure(build, study / given.transport, given.transport, given.rounds, given.seconds)
    else:
        judge(build, study)


if __name__ == "__main__":
    main()
