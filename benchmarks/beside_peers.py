"""Runs mwbench beside other tools, in turns, and prints the ratios as a Markdown table."""

import argparse
import contextlib
import functools
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import peers
from machine import BUILD, MWBENCH_DEFAULTS, ORDINARY, PEER_DEFAULTS, PINNED, Conditions, private_broker, trial, trials
from saving import measure_saving

Arguments = argparse.Namespace


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    target: str
    unit: str
    ours: Callable[[], float]
    theirs: Callable[[], float]
    # For work that takes long and varies little.
    once: bool = False


def round_trip(transport: str, size: int, count: int = 20_000) -> float:
    return float(trial("ping-pong", "-t", transport, "--size", size, "--count", count)["rtt_ns"]["p50"])


def flood(transport: str, size: int, count: int, conditions: Conditions) -> float:
    done = trial("queue-flood", "-t", transport, "--size", size, "--count", count, conditions=conditions)
    return float(done["throughput"]["received_per_s"])


def bounded(count: int, size: int) -> int:
    return min(count, (1 << 30) // size)


def round_trips(arguments: Arguments) -> Iterator[Row]:
    for size in arguments.sizes:
        for label, conditions, target, dispatch in [("all at defaults", PEER_DEFAULTS, "≤ 0.5", "pull"),
                                                    ("equal conditions", MWBENCH_DEFAULTS, "≤ 1", "listener")]:
            yield Row(f"Round trip, `udp`, {size} B, {label}", "sockperf", target, "ns",
                      lambda: round_trip("udp", size), lambda: peers.sockperf_round_trip(size, conditions))
            yield Row(f"Round trip, `cyclonedds`, {size} B, {label}", "ddsperf", target, "ns",
                      lambda: round_trip(f"cyclonedds,dispatch={dispatch}", size),
                      lambda: peers.ddsperf_round_trip(size, conditions))


def beside_minimal_loops(names: list[str], target: str, arguments: Arguments) -> Iterator[Row]:
    for name in names:
        brokered = name in ("mqtt", "rabbitmq", "proton", "jms", "nats")
        count = 3000 if brokered else 20_000
        with private_broker(name) if brokered else contextlib.nullcontext("") as url:
            for size in arguments.sizes:
                yield Row(f"Round trip, `{name}`, {size} B", "minimal loop", target, "ns",
                          lambda: round_trip(name + (f",url={url}" if url else ""), size, count),
                          lambda: peers.minimal_round_trip(name.split(",")[0], size, count, url))


def bare_loops(arguments: Arguments) -> Iterator[Row]:
    return beside_minimal_loops(["udp", "tcp"], "≤ 1.03", arguments)


def adapters(arguments: Arguments) -> Iterator[Row]:
    return beside_minimal_loops(arguments.adapters, "≤ 1.05, or 2 µs", arguments)


def best_ddsperf_flood(size: int) -> float:
    """Real-time priority helps some tools and starves the threads of others, so a peer gets its better result."""
    return max(peers.ddsperf_flood(size, conditions) for conditions in (PINNED, MWBENCH_DEFAULTS))


def ceiling(arguments: Arguments) -> Iterator[Row]:
    size = arguments.flood_sizes[0]
    yield Row(f"Flood, `shm`, {size} B, every sample kept", "ddsperf, none kept", "≥ 6", "/s",
              lambda: flood("shm", size, 5_000_000, MWBENCH_DEFAULTS), lambda: best_ddsperf_flood(size))
    yield Row("The same, 30 million spilled to disk", "ddsperf, none kept", "", "/s",
              lambda: flood("shm", size, 30_000_000, PINNED), lambda: best_ddsperf_flood(size), once=True)


def dds_floods(arguments: Arguments) -> Iterator[Row]:
    for size in arguments.flood_sizes:
        yield Row(f"Flood, `cyclonedds`, {size} B", "ddsperf", "≥ 1", "/s",
                  lambda: flood("cyclonedds,dispatch=listener", size, bounded(2_000_000, size), MWBENCH_DEFAULTS),
                  lambda: best_ddsperf_flood(size))


def mqtt_floods(arguments: Arguments) -> Iterator[Row]:
    with private_broker("mqtt") as ordinary, private_broker("mqtt", realtime=True) as realtime:
        for size in arguments.flood_sizes:
            count = bounded(30_000, 4 * size)
            yield Row(f"Flood, `mqtt`, QoS 1, {size} B", "mosquitto_pub, _sub", "≥ 1", "/s",
                      lambda: flood(f"mqtt,url={realtime}", size, count, MWBENCH_DEFAULTS),
                      lambda: max(peers.mosquitto_flood(ordinary, size, count, ORDINARY),
                                  peers.mosquitto_flood(realtime, size, count, MWBENCH_DEFAULTS)))


def rabbitmq_floods(arguments: Arguments) -> Iterator[Row]:
    with private_broker("rabbitmq") as url:
        for size in arguments.flood_sizes:
            window = max(1, min(1000, (8 << 20) // size))
            yield Row(f"Flood, `rabbitmq`, confirms, {size} B", "PerfTest", "≥ 1", "/s",
                      lambda: flood(f"rabbitmq,window={window},url={url}", size, bounded(100_000, size), ORDINARY),
                      lambda: peers.perftest_flood(url, size, window, ORDINARY))


def pacing(arguments: Arguments) -> Iterator[Row]:
    for rate in arguments.rates:
        count = max(100, rate)
        words = ["size-sweep", "-t", "udp", "--size", 64, "--rate", rate, "--count", count, "--warmup", 3]
        yield Row(f"p99 send lag at {rate} Hz", "cyclictest's p99", "≤ 0.02", "ns",
                  lambda: float(trial(*words)["send_lag_ns"]["p99"]),
                  lambda: peers.cyclictest_p99(rate, count))


def saving(arguments: Arguments) -> Iterator[Row]:
    measured = functools.cache(lambda: measure_saving(arguments.samples))
    yield Row(f"Summary and CSV of {arguments.samples:,} samples", "pandas", "≤ 0.1", "ns",
              lambda: 1e9 * measured().seconds, lambda: 1e9 * measured().pandas_seconds, once=True)
    yield Row("Heap for each of those samples", "16 B", "≤ 1", "B",
              lambda: measured().heap_bytes / int(arguments.samples), lambda: 16, once=True)


def overhead(_: Arguments) -> Iterator[Row]:
    def outside_measuring(transport: str) -> float:
        began = time.monotonic()
        measuring = trial("ping-pong", "-t", transport, "--count", 100, "--warmup", 0)["elapsed_s"]
        return float(1e9 * (time.monotonic() - began - measuring))

    for transport in ["udp", "fastdds", "cyclonedds"]:
        yield Row(f"Time outside measuring, `{transport}`", "a 4 s start wait", "≤ 0.1", "ns",
                  lambda: outside_measuring(transport), lambda: 4e9)


def repeatability(_: Arguments) -> Iterator[Row]:
    def variation(transport: str) -> float:
        medians = [done["rtt_ns"]["p50"] for done in trials("ping-pong", "-t", transport, "--repeat", 10)]
        return float(100 * statistics.stdev(medians) / statistics.fmean(medians))

    for transport in ["udp", "fastdds"]:
        yield Row(f"Variation of 10 medians, `{transport}`", "2%", "≤ 1", "%", lambda: variation(transport), lambda: 2)


PARTS = {part.__name__.replace("_", "-"): part for part in [
    round_trips, bare_loops, adapters, ceiling, dds_floods, mqtt_floods, rabbitmq_floods, pacing, saving, overhead,
    repeatability]}


def shown(value: float, unit: str) -> str:
    suffixes = {"ns": [" ns", " µs", " ms", " s"], "/s": ["/s", "k/s", "M/s"], "B": [" B"], "%": ["%"]}[unit]
    while value >= 999.5 and len(suffixes) > 1:
        value, suffixes = value / 1000, suffixes[1:]
    return f"{value:.3g}{suffixes[0]}"


def compare(row: Row, rounds: int) -> str:
    """Each goes first in every other round, so that drift favours neither."""
    pairs = [(row.ours(), row.theirs()) if turn % 2 == 0 else (row.theirs(), row.ours())[::-1]
             for turn in range(1 if row.once else rounds)]
    ratios = [ours / theirs for ours, theirs in pairs]
    ours, theirs = (shown(statistics.median(side), row.unit) for side in zip(*pairs))
    spread = f" ({min(ratios):.3g} to {max(ratios):.3g})" if len(ratios) > 1 else ""
    return f"| {row.work} | {ours} | {row.peer} | {theirs} | {statistics.median(ratios):.3g}{spread} | {row.target} |"


def main() -> None:
    def numbers(text: str) -> list[int]:
        return [int(number) for number in text.split(",")]

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), metavar="PART", help="what to run")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each side")
    parser.add_argument("--sizes", type=numbers, default=[14], help="of round trips, from 14 to 65,507 bytes")
    parser.add_argument("--flood-sizes", type=numbers, default=[50, 60_000], help="the first is also the ceiling's")
    parser.add_argument("--rates", type=numbers, default=[20, 1000, 10_000], help="of the pacer")
    parser.add_argument("--samples", type=int, default=10_000_000, help="to save")
    parser.add_argument("--adapters", nargs="+", help="to compare with their minimal loops",
                        default=["fastdds", "cyclonedds", "mqtt", "rabbitmq", "proton", "proton,broker=none", "jms",
                                 "zeromq", "nats", "iceoryx",
                                 *(["zenoh"] if (BUILD / "minimal_zenoh").exists() else [])])
    arguments = parser.parse_args()
    print("| Work | mwbench | Beside | Its figure | Ratio (range) | Target |\n|---|--:|---|--:|--:|---|")
    for part in arguments.only:
        for row in PARTS[part](arguments):
            print(compare(row, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
