#!/usr/bin/env python3
"""Makes large synthetic results from a small real one, to time `compare` and `report` with.

    large_results.py trials REAL OUT --count 1000     one result folder of so many trials
    large_results.py nights REAL OUT --count 365      so many result folders in OUT, a day apart
"""

import argparse
import itertools
import json
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

Document = dict[str, Any]

SERIES = ["latency_ns", "transit_ns", "send_lag_ns", "rtt_ns"]
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
NOISE = 0.01


def read_summary(folder: Path) -> Document:
    summary: Document = json.loads((folder / "summary.json").read_text())
    return summary


def write_summary(folder: Path, summary: Document, trials: list[Document]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    whole = {**summary, "planned_trials": len(trials), "trials": trials}
    (folder / "summary.json").write_text(json.dumps(whole, indent=2))
    return folder


def scaled(trial: Document, factor: float) -> Document:
    """A copy without samples, whose times are so many times as long."""
    def stretch(statistics: Document) -> Document:
        return {name: value if name == "count" or value is None else type(value)(value * factor)
                for name, value in statistics.items()}
    return {**trial, **{name: stretch(trial[name]) for name in SERIES if trial[name]}, "samples": None}


def many_trials(real: Path, out: Path, count: int, repeats: int = 10, seed: int = 1) -> Path:
    """The real run's first repeats, each repeated with noise, under as many scenario names as it takes."""
    summary = read_summary(real)
    noise = random.Random(seed)
    models = [trial for trial in summary["trials"] if trial["repeat"] == 1]

    def endless() -> Iterator[Document]:
        for copy in itertools.count(1):
            for model, repeat in itertools.product(models, range(1, repeats + 1)):
                trial = scaled(model, noise.lognormvariate(0, NOISE))
                yield {**trial, "scenario": f"{model['scenario']}-{copy}", "repeat": repeat}

    return write_summary(out, summary, list(itertools.islice(endless(), count)))


def many_nights(real: Path, out: Path, count: int, seed: int = 1) -> list[Path]:
    """The real run with noise, on each of the days up to its own. Returns the folders, oldest first."""
    summary = read_summary(real)
    noise = random.Random(seed)
    last = datetime.strptime(summary["started"], TIME_FORMAT)
    folders = []
    for age in reversed(range(count)):
        night = last - timedelta(days=age)
        trials = [scaled(trial, noise.lognormvariate(0, NOISE)) for trial in summary["trials"]]
        dated = {**summary, "started": night.strftime(TIME_FORMAT)}
        folders.append(write_summary(out / night.date().isoformat(), dated, trials))
    return folders


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["trials", "nights"])
    parser.add_argument("real", type=Path, help="a result folder")
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--seed", type=int, default=1, help="of the noise")
    given = parser.parse_args()
    if given.kind == "trials":
        many_trials(given.real, given.out, given.count, seed=given.seed)
    else:
        many_nights(given.real, given.out, given.count, seed=given.seed)


if __name__ == "__main__":
    main()
