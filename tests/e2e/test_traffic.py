"""Streams, fan-in and arrivals."""

import math
import os
from collections import Counter

import pytest

from harness import BASELINES, MIDDLEWARES, codes

ROBOT = ["control-alone", "control", "imu", "lidar", "camera"]


def test_robot_reports_each_stream_against_its_budget_on_every_transport(mwbench):
    run = mwbench.run("robot", "--duration", "1s", "--warmup", 0, "-t", "all", realtime=True, expect=None)
    assert run.returncode in (0, 1, 4), run.stdout
    for transport in MIDDLEWARES + BASELINES:
        trials = [trial for trial in run.trials if trial["transport"] == transport]
        assert [trial["stream"] for trial in trials] == ROBOT
        if transport == "udp":
            assert [trial["status"] for trial in trials] == ["ok"] + 4 * ["skipped"]
            continue
        assert [trial["messages"]["received"] for trial in trials] == [1000, 1000, 200, 10, 30], transport
        assert [trial["budget"][0]["bound"] for trial in trials] == [1e6, 1e6, 5e6, 50e6, 33e6]
        assert not any({"foreign_messages", "corrupt"} & codes(trial) for trial in trials)


def test_fan_in_keeps_each_publishers_messages_apart_on_every_transport(mwbench):
    run = mwbench.run("sensor-fan-in", "--publishers", 3, "--subscribers", 2, "--count", 20, "--warmup", 0, "-t", "all")
    assert {trial["transport"] for trial in run.trials} == set(MIDDLEWARES + BASELINES)
    for trial in run.trials:
        assert trial["messages"] == {"sent": 60, "unsent": 0, "expected": 120, "received": 120, "lost": 0,
                                     "duplicated": 0, "reordered": 0, "corrupt": 0}, trial["label"]
        paths = [(publisher, subscriber) for publisher in range(3) for subscriber in range(2)]
        assert [(path["publisher"], path["subscriber"]) for path in trial["by_path"]] == paths
        assert Counter((row["publisher"], row["subscriber"]) for row in run.samples(trial)) == dict.fromkeys(paths, 20)


def test_streams_can_differ_in_pattern_delivery_and_processes(mwbench):
    file = mwbench.scenario(pattern="one-way", size=100, rate=200, count=30, verify=True, streams={
        "ping": {"pattern": "echo", "watermark": 1, "rate": "max"},
        "wide": {"subscribers": 3, "size": 5000, "delivery": "best-effort"},
        "many": {"publishers": 2, "pairs": 2}})
    run = mwbench.run(file, "-t", "fastdds,cyclonedds,mqtt,tcp,shm")
    seen = [(trial["stream"], trial["messages"]["received"], trial["rtt_ns"] is not None) for trial in run.trials]
    assert seen == 5 * [("many", 120, False), ("ping", 30, True), ("wide", 90, False)]
    assert sum(process["role"] != "broker" for process in run.trials[0]["processes"]) == 5 + 3


def test_streams_count_from_one_start_and_share_their_processes_figures(mwbench):
    file = mwbench.scenario(pattern="one-way", size=8, rate=10, count=3, warmup=0,
                            streams={"first": {}, "second": {}, "wide": {"publishers": 2}})
    run = mwbench.run(file, "-t", "tcp")
    first, second, wide = run.trials
    assert run.samples(first)[0]["due_ns"] == 0 < run.samples(second)[0]["due_ns"]
    assert first["processes"] == second["processes"] == wide["processes"]


def test_a_share_of_what_was_sent_does_not_grow_with_the_subscribers(mwbench):
    run = mwbench.run("ping-pong", "--count", 20, "--subscribers", 2, "--budget", "sent>=100%,unsent<10%,lost<10%",
                      "-t", "tcp")
    assert [check["bound"] for check in run.trial["budget"]] == [20, 2, 4]


@pytest.mark.idle_machine
def test_publishers_that_spin_on_one_core_count_only_their_own_turns_as_pacing(mwbench):
    run = mwbench.run("size-sweep", "--size", 8, "--rate", "10k", "--count", 3000, "--publishers", 3, "-t", "udp",
                      "--cpus", min(os.sched_getaffinity(0)))
    assert all(0 < process["pacing_cpu_s"] < process["cpu_s"] for process in run.trial["processes"][:3])


def due_times(mwbench, arrivals, *words):
    run = mwbench.run("size-sweep", "--size", 8, "--rate", "5k", "--count", 2000, "--arrivals", arrivals,
                      "-t", "shm", *words)
    rows = run.samples()
    assert all(row["sent_ns"] >= row["due_ns"] for row in rows)
    # The sender kept to the times that the analysis worked out again.
    assert min(row["sent_ns"] - row["due_ns"] for row in rows[1500:]) < 20_000
    assert run.trial["throughput"]["sent_per_s"] == pytest.approx(5000, rel=0.2)
    return [row["due_ns"] for row in rows]


@pytest.mark.idle_machine
def test_poisson_arrivals_have_exponential_gaps_and_follow_the_seed(mwbench):
    due = due_times(mwbench, "poisson")
    assert due == due_times(mwbench, "poisson") != due_times(mwbench, "poisson", "--seed", 2)
    assert 0 < due[0] and due[-1] < 400_000_000
    gaps = sorted(later - earlier for earlier, later in zip(due, due[1:]))
    # Kolmogorov and Smirnov's distance, at the 1% level.
    distance = max(abs((rank + 1) / len(gaps) - (1 - math.exp(-gap / 200_000))) for rank, gap in enumerate(gaps))
    assert distance < 1.63 / math.sqrt(len(gaps))


@pytest.mark.idle_machine
def test_bursts_fall_due_at_once_and_keep_the_rate(mwbench):
    assert due_times(mwbench, "burst:50") == [index // 50 * 10_000_000 for index in range(2000)]


@pytest.mark.idle_machine
def test_a_stream_does_not_hold_its_budget_beside_a_load_that_was_stopped(mwbench):
    streams = {"control": {"rate": 200, "count": 100, "budget": "p50<1s"},
               "short": {"rate": 1000, "count": 10},
               "stopped": {"rate": 1e6, "size": "1MiB", "count": 100_000}}
    file = mwbench.scenario(pattern="one-way", size=8, warmup=0, max_backlog="1MiB", streams=streams)
    control, short, stopped = mwbench.run(file, "-t", "tcp", expect=4).trials
    assert stopped["status"] == "overloaded" and control["budget"][0]["verdict"] == "unjudged"
    assert {"load_stopped", "load_ended"} <= codes(control) and "load_ended" not in codes(short)


@pytest.mark.idle_machine
@pytest.mark.parametrize("transport, receive", [("iceoryx", "poll:1ms"), ("proton,broker=none", "event"),
                                                ("fastdds,path=data-sharing,dispatch=listener", "event")])
def test_the_receiver_of_a_flood_does_not_starve_another_streams(mwbench, transport, receive):
    file = mwbench.scenario(pattern="one-way", duration="500ms", warmup=0, verify=True, receive=receive, streams={
        "control": {"size": 64, "rate": 500}, "flood": {"size": "256KiB"}})
    run = mwbench.run(file, "-t", transport, realtime=True)
    waiting = sorted(row["in_flight"] for row in run.samples(run.trials[0]))
    assert waiting[len(waiting) // 2] < 25


def test_a_pause_longer_than_the_timeout_is_no_silence(mwbench):
    run = mwbench.run("size-sweep", "--size", 8, "--rate", 4, "--count", 12, "--warmup", 0, "--timeout", "200ms",
                      "-t", "shm", realtime=True)
    assert run.trial["messages"]["received"] == 12
