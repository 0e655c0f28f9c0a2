"""The tools that people use today, each run on loopback as its own manual has it."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

from machine import BUILD, CORES, MWBENCH_DEFAULTS, Conditions, Words, free_port, output_of, private_broker, running

DDS_DOMAIN = 101
CYCLONE_ON_LOOPBACK = """<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>
<AllowMulticast>false</AllowMulticast></General>
<Discovery><ParticipantIndex>auto</ParticipantIndex><Peers><Peer address="127.0.0.1"/></Peers></Discovery>"""
JAVA_TOOLS = Path(os.environ.get("MWBENCH_JAVA_DIR")
                  or Path(os.environ.get("XDG_DATA_HOME", Path.home() / ".local/share")) / "mwbench/java")


def figures(pattern: str, text: str) -> list[float]:
    found = [float(number) for number in re.findall(pattern, text, re.MULTILINE)]
    if not found:
        raise RuntimeError(f"no {pattern} in:\n{text}")
    return found


def sockperf_round_trip(size: int, conditions: Conditions) -> float:
    """Nanoseconds, as are all times here."""
    address = ["-i", "127.0.0.1", "-p", free_port()]
    server = [*conditions.prefix(1), "stdbuf", "-oL", "sockperf", "server", *address]
    with conditions.in_force(), running(server, ready="block on socket"):
        text = output_of([*conditions.prefix(0), "sockperf", "ping-pong", *address, "-m", size, "-t", 2, "--full-rtt"])
    return 1e3 * figures(r"percentile 50\.000 = +([\d.]+)", text)[0]


def ddsperf(sender: list[object], receiver: str, conditions: Conditions, reporting_side: int) -> str:
    """What one side printed. The other is killed then, since a flooding ddsperf can hang as it ends."""
    environment = {**os.environ, "CYCLONEDDS_URI": CYCLONE_ON_LOOPBACK}
    program = ["ddsperf", f"-i{DDS_DOMAIN}"]
    sides: list[Words] = [[*conditions.prefix(0), *program, "-D2.2", "-Qminmatch:1", "-Qinitwait:2", *sender],
                          [*conditions.prefix(1), *program, "-D2.4", receiver]]
    with conditions.in_force(), running(sides[1 - reporting_side], env=environment):
        return output_of(sides[reporting_side], env=environment)


def ddsperf_round_trip(size: int, conditions: Conditions) -> float:
    text = ddsperf(["ping", "size", size], "pong", conditions, reporting_side=0)
    # It prints half the round trip, each second.
    return 2e3 * figures(r"50% ([\d.]+)us", text)[-1]


def ddsperf_flood(size: int, conditions: Conditions) -> float:
    """Messages a second, in its best second."""
    text = ddsperf(["pub", "size", size], "sub", conditions, reporting_side=1)
    return 1e3 * max(figures(r"rate ([\d.]+) kS/s", text))


def mosquitto_flood(url: str, size: int, count: int, conditions: Conditions) -> float:
    """At QoS 1, from the first arrival to the last."""
    common = ["-h", "127.0.0.1", "-p", urlsplit(url).port, "-V", 5, "-q", 1, "-t", "flood"]
    with tempfile.TemporaryFile("w+") as lines, tempfile.TemporaryFile("w+") as arrivals, conditions.in_force():
        lines.write(("x" * size + "\n") * count)
        lines.seek(0)
        subscribe = [*conditions.prefix(1), "mosquitto_sub", *common, "-C", count, "-W", 30, "-F", "%U"]
        with subprocess.Popen([str(word) for word in subscribe], stdout=arrivals):
            time.sleep(0.2)
            output_of([*conditions.prefix(0), "mosquitto_pub", *common, "-l"], stdin=lines)
        arrivals.seek(0)
        times = figures(r"^([\d.]+)$", arrivals.read())
    return (len(times) - 1) / (times[-1] - times[0])


def perftest_flood(url: str, size: int, window: int, conditions: Conditions) -> float:
    """With confirms and batched acknowledgements; the median of its last seconds, once its JVM is warm."""
    batch = max(1, min(250, (1 << 20) // size))
    with conditions.in_force():
        text = output_of(["java", "-cp", JAVA_TOOLS / "perf-test/*", "com.rabbitmq.perf.PerfTest", "--uri", url,
                          "--size", size, "--confirm", window, "--qos", 1000, "--multi-ack-every", batch, "--time", 7])
    return statistics.median(figures(r"received: (\d+) msg/s", text)[-3:])


def cyclictest_p99(rate: int, count: int) -> float:
    text = output_of(["cyclictest", "-q", "-m", "-p", 99, "-a", CORES[0], "-t", 1, "-i", 1_000_000 // rate,
                      "-l", count, "-N", "-v"])
    lateness = sorted(figures(r"^ +0: *\d+: *(\d+)$", text))
    return lateness[-(-99 * len(lateness) // 100) - 1]


def minimal_round_trip(name: str, size: int, count: int, address: str) -> float:
    """A loop on the same library that does nothing else. Without a broker, `address` is empty."""
    if name == "iceoryx" and not address:
        # A RouDi of its own, since the killed pong stays subscribed.
        with private_broker(name) as url:
            return minimal_round_trip(name, size, count, url)
    conditions = MWBENCH_DEFAULTS
    program = BUILD / f"minimal_{name}"
    arguments = [size, count, address or (DDS_DOMAIN if name.endswith("dds") else free_port())]
    with conditions.in_force(), running([*conditions.prefix(1), program, "pong", *arguments], ready="ready",
                                        stderr=subprocess.DEVNULL):
        return figures(r"^(\d+)$", output_of([*conditions.prefix(0), program, "ping", *arguments]))[0]
