"""Runs the paper's scenarios on the paper's systems, and prints its kind of figure: means, from the actual send."""

import argparse
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from beside_peers import shown
from machine import BUILD, Trial, output_of, trials

SYSTEMS = "fastdds,mqtt,rabbitmq,jms"
# mwbench's defaults, in place of the paper's settings.
WITHOUT_ITS_SETTINGS = "fastdds,publish=sync,mqtt,window=100,rabbitmq,read=consume,jms"


def mean_of(series: str, statistic: str = "mean") -> Callable[[Trial], str]:
    return lambda trial: shown(trial[series][statistic], "ns") if trial[series] else "-"


def round_trip(trial: Trial) -> str:
    if not trial["rtt_ns"]:
        return "-"
    return shown(trial["rtt_ns"]["mean"] - trial["send_lag_ns"]["mean"], "ns")


FIGURES: dict[str, Callable[[Trial], str]] = {
    "one way": mean_of("transit_ns"),
    "worst one way": mean_of("transit_ns", "max"),
    "jitter": mean_of("transit_ns", "mean_deviation"),
    "round trip": round_trip,
    "round trip from due": mean_of("rtt_ns"),
    "worst round trip": mean_of("rtt_ns", "max"),
    "by pair": lambda trial: " / ".join(mean_of("rtt_ns")(path) for path in trial["by_path"]),
    "throughput": lambda trial: shown(trial["throughput"]["received_per_s"] or 0, "/s"),
}


@dataclass(frozen=True)
class Experiment:
    scenario: str
    figures: list[str]
    transports: str = SYSTEMS
    flags: str = ""
    # Fewer messages and fewer values than the paper's, unless --full is given.
    shortened: str = ""


EXPERIMENTS = {
    "flood": Experiment("queue-flood", ["one way", "worst one way", "throughput"]),
    "flood-event": Experiment("queue-flood", ["one way", "worst one way", "throughput"], WITHOUT_ITS_SETTINGS,
                              "--receive event --warmup 1000"),
    "flood-stock": Experiment("queue-flood", ["one way", "worst one way", "throughput"],
                              "fastdds,preset=stock,mqtt,preset=stock,mqtt,preset=stock,window=5000",
                              "--priority none"),
    "subscribers": Experiment("subscriber-scaling", ["one way"], shortened="--subscribers 1,5,20 --count 50"),
    "sizes": Experiment("size-sweep", ["one way"], flags="--rate 100", shortened="--count 60"),
    "preselection": Experiment("size-sweep", ["one way"], "fastdds,cyclonedds,fastdds,preset=stock,cyclonedds,"
                               "preset=stock,proton,broker=rabbitmq,proton,broker=qpid", "--rate 100", "--count 30"),
    "ping-pong": Experiment("ping-pong", ["one way", "jitter", "round trip"], shortened="--count 2000"),
    "ping-pong-event": Experiment("ping-pong", ["one way", "jitter", "round trip"], flags="--receive event"),
    "one-pair": Experiment("one-pair", ["round trip", "round trip from due"], shortened="--rate 400,1000 --count 50"),
    "one-pair-stock": Experiment("one-pair", ["round trip from due"], "mqtt,preset=stock", "--rate 400",
                                 "--size 128,1048704,2097280 --count 50"),
    "pairs": Experiment("multi-pair", ["round trip", "by pair"], shortened="--pairs 1,3 --count 50"),
    "watermark": Experiment("watermark", ["one way", "round trip", "worst round trip"], SYSTEMS + ",mqtt,window=100"),
}


def print_experiment(name: str, full: bool) -> None:
    experiment = EXPERIMENTS[name]
    flags = experiment.flags.split() + ([] if full else experiment.shortened.split())
    done = trials(f"paper/{experiment.scenario}", "-t", experiment.transports, *flags, conditions=None)
    labels = list(dict.fromkeys(trial["label"] for trial in done))
    keys = ["rate", "subscribers", "pairs", "size"]
    varying = [key for key in keys if len({trial["settings"][key] for trial in done}) > 1]
    cases: dict[str, dict[str, Trial]] = {}
    for trial in done:
        case = "".join(f"{key} {trial['settings'][key]:.0f}, " for key in varying)
        cases.setdefault(case, {})[trial["label"]] = trial
    print(f"\n## {name}\n\n| | {' | '.join(labels)} |\n|---|{'--:|' * len(labels)}")
    for figure in experiment.figures:
        for case, by_label in cases.items():
            cells = [FIGURES[figure](trial) + ("" if trial["status"] == "ok" else f" ({trial['status']})")
                     for trial in map(by_label.__getitem__, labels)]
            print(f"| {case}{figure} | {' | '.join(cells)} |", flush=True)


def print_copies() -> None:
    """The bytes that system calls move through sockets, in all processes, for each byte of a one-way message."""
    size, count = 60_000, 500
    calls = "read,write,readv,writev,recvfrom,sendto,recvmsg,sendmsg"
    print("\n## copies\n\n| Transport | Copies between user and kernel space |\n|---|--:|")
    for transport in ["fastdds", "fastdds,path=shm", "mqtt", "rabbitmq", "jms,provider=openmq"]:
        with tempfile.TemporaryDirectory() as folder:
            output_of(["strace", "-ff", "--seccomp-bpf", "-y", "-s", 0, "-e", f"trace={calls}", "-o", f"{folder}/calls",
                       BUILD / "mwbench", "run", "size-sweep", "-t", transport, "--size", size, "--count", count,
                       "--rate", 500, "--warmup", 0, "--priority", "none", "--out", f"{folder}/out"])
            moved = sum(int(result) for file in Path(folder).glob("calls.*")
                        for result in re.findall(r"^\w+\(\d+<socket:.* = (\d+)$", file.read_text(), re.MULTILINE))
        print(f"| {transport} | {moved / size / count:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [*EXPERIMENTS, "copies"]
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--full", action="store_true", help="the paper's counts and lists, which take hours")
    arguments = parser.parse_args()
    for name in arguments.only:
        if name == "copies":
            print_copies()
        else:
            print_experiment(name, arguments.full)


if __name__ == "__main__":
    main()
