"""Every shipped scenario on every middleware, at its default priority, with fewer messages."""

import json
from collections import Counter

import pytest

from harness import BASELINES, MIDDLEWARES, ROOT

VARIANTS = [*MIDDLEWARES, "proton,broker=qpid", "proton,broker=none", "jms,provider=openmq", "tcp", "shm"]
SHIPPED = {"queue-flood": 2, "subscriber-scaling": 2, "size-sweep": 8, "ping-pong": 1, "multi-pair": 2, "watermark": 1}


def assert_lossless(trials):
    for trial in trials:
        assert trial["status"] in ("ok", "overloaded"), trial["notices"]
        assert trial["messages"]["received"] == trial["messages"]["expected"] > 0


def shortened(mwbench, name):
    """The scenario's own extremes, without the priming that a JVM would otherwise get for each."""
    text = (ROOT / "scenarios" / f"{name}.json").read_text()
    keys = json.loads(text) | {"warmup": 0}
    keys["count"] = 10 if keys.get("rate", "max") != "max" else 1000
    keys |= {"subscriber-scaling": {"subscribers": [2, 20]}, "multi-pair": {"pairs": 3}}.get(name, {})
    return mwbench.scenario(f"{name}.json", **keys)


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_six_scenarios_lose_nothing(mwbench, variant):
    run = mwbench.run(*(shortened(mwbench, name) for name in SHIPPED), "-t", variant, realtime=True)
    assert Counter(trial["scenario"] for trial in run.trials) == SHIPPED
    assert_lossless(run.trials)


def test_every_byte_of_every_size_comes_back(mwbench):
    run = mwbench.run("watermark", "--watermark", 3, "--size", "8,9,15,17,127,1021,65537,2097281", "--ramp",
                      "--count", 5, "--warmup", 0, "--verify", *(word for name in VARIANTS for word in ("-t", name)))
    assert len(run.trials) == 8 * len(VARIANTS)
    assert_lossless(run.trials)


@pytest.mark.parametrize("flags", ["--receive spin", "--receive poll:1ms", "--delivery best-effort", "-"])
def test_every_mode_works_on_every_transport(mwbench, flags):
    transports = ["-t", "all,preset=stock"] if flags == "-" else ["-t", "all", *flags.split()]
    run = mwbench.run("ping-pong", "--count", 50, "--warmup", 0, *transports, realtime=True)
    assert {trial["transport"] for trial in run.trials} == set(MIDDLEWARES + BASELINES)
    assert_lossless(run.trials)
    assert run.stdout.count("×") == len(run.trials) + 1


def test_listeners_return_small_and_large_messages(mwbench):
    listening = ["fastdds", "cyclonedds", "mqtt", "jms", "nats", "iceoryx", "zenoh"]
    transports = ",".join(f"{name},dispatch=listener" for name in listening if name in MIDDLEWARES)
    run = mwbench.run("watermark", "--size", "10,1MiB", "--watermark", 5, "--count", 30, "--warmup", 0, "--verify",
                      "-t", transports, realtime=True)
    assert_lossless(run.trials)


def test_the_papers_scenarios_run(mwbench):
    names = ["queue-flood", "subscriber-scaling", "size-sweep", "ping-pong", "one-pair", "multi-pair", "watermark"]
    run = mwbench.run(*(f"paper/{name}" for name in names), "--count", 3, "--rate", 400, "--subscribers", 2,
                      "-t", "fastdds,mqtt,rabbitmq")
    assert len(run.trials) == 3 * (2 + 1 + 9 + 1 + 9 + 15 + 1)
    assert_lossless(run.trials)


def test_a_reply_larger_than_all_buffers_blocks_no_probe(mwbench):
    run = mwbench.run("ping-pong", "--size", "64MiB", "--count", 2, "--warmup", 1, "--timeout", "5s",
                      "-t", "tcp,shm,proton,broker=none")
    assert_lossless(run.trials)
