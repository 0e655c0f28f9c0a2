"""Runs stay on loopback, and apart from each other."""

import json
import os

from harness import MIDDLEWARES

# A network of its own, whose default route leads to a counted interface that goes nowhere.
COUNTED_NETWORK = """
set -e
ip link set lo up
ip link add outside type veth peer name nowhere
for link in outside nowhere; do ip link set $link addrgenmode none up; done
ip address add 192.0.2.1/24 dev outside
ip route add default via 192.0.2.2
"$@" >&2
ip -json -statistics link show outside
"""


def test_no_packet_leaves_loopback(mwbench):
    as_root = ["--map-root-user"] if os.geteuid() else []
    run = mwbench.run("ping-pong", "--count", 20, "--warmup", 0, "-t", "all", "-t", "proton,broker=qpid",
                      "-t", "jms,provider=openmq", "-t", "fastdds,preset=stock,cyclonedds,preset=stock",
                      prefix=["unshare", *as_root, "--net", "sh", "-c", COUNTED_NETWORK, "-"])
    assert {trial["transport"] for trial in run.trials} >= set(MIDDLEWARES)
    assert json.loads(run.stdout)[0]["stats64"]["tx"]["packets"] == 0


def test_two_runs_at_once_do_not_see_each_other(mwbench, mosquitto):
    words = ["size-sweep", "--size", 64, "--rate", 200, "--count", 200,
             "-t", f"fastdds,cyclonedds,fastdds,path=shm,mqtt,url={mosquitto.url}"]
    for run in [mwbench.start(*words) for _ in range(2)]:
        for trial in run.wait().trials:
            assert trial["messages"]["received"] == 200 and trial["messages"]["duplicated"] == 0
            assert "foreign_messages" not in json.dumps(trial["notices"])
