"""What is particular to Zenoh: its congestion control, its transports, its shared memory, and its library."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from faults import interrupt, pause_subscriber
from harness import BUILD, signal_all

FLOOD = ["queue-flood", "--size", "1MiB", "--duration", "700ms", "--warmup", 0, "-t", "zenoh"]
SHARED_FOR_A_MINUTE = ["size-sweep", "--size", 64, "--duration", "60s", "-t", "zenoh,path=shm"]


def test_a_stopped_subscriber_holds_a_reliable_flood_back(mwbench):
    run = mwbench.start(*FLOOD)
    assert pause_subscriber(run, 0.5).wait().trial["status"] == "ok"
    # A queue at each end, and the kernel's buffers between them.
    assert max(row["in_flight"] for row in run.samples()) < 64


def test_best_effort_drops_instead(mwbench):
    run = mwbench.start(*FLOOD, "--rate", 200, "--delivery", "best-effort")
    trial = pause_subscriber(run, 0.5).wait().trial
    assert trial["messages"]["lost"] > 0 and trial["messages"]["corrupt"] == 0


def test_only_a_small_message_that_is_not_pipelined_takes_the_low_latency_transport(mwbench):
    run = mwbench.run("watermark", "--watermark", "1,5", "--size", "32000,32001", "--count", 20, "--warmup", 0,
                      "--verify", "-t", "zenoh")
    assert [trial["status"] for trial in run.trials] == ["ok"] * 4
    assert [(trial["settings"]["size"], trial["settings"]["watermark"]) for trial in run.trials
            if "transport/unicast/lowlatency" in trial["effective"]] == [(32000, 1)]


def test_only_a_link_with_priorities_describes_one(mwbench):
    file = mwbench.scenario(pattern="one-way", size=64, rate=500, count=10, warmup=0, streams={"a": {}, "b": {}})
    run = mwbench.run(file, "-t", "zenoh,zenoh,low_latency=true")
    assert {trial["label"]: trial["effective"]["priority_0"] for trial in run.trials} == {
        "zenoh": "interactive_high", "zenoh,low_latency=true": "data"}


def test_a_message_that_the_low_latency_transport_cannot_carry_is_refused(mwbench):
    run = mwbench.run("ping-pong", "--size", "1MiB", "-t", "zenoh,low_latency=true", expect=2)
    assert "at most 32000 B" in run.stdout + run.stderr


def test_shared_memory_is_labelled_and_loses_nothing_while_a_subscriber_stalls(mwbench):
    run = mwbench.start("queue-flood", "--size", "64KiB", "--duration", "700ms", "--warmup", 0, "--verify",
                        "-t", "zenoh,path=shm")
    trial = pause_subscriber(run, 0.5).wait().trial
    assert trial["status"] == "ok" and trial["messages"]["lost"] == 0
    assert "zenoh,path=shm (zero-copy)" in run.stdout


def test_a_ramp_reuses_one_pool_for_ever_larger_messages(mwbench):
    ramp = mwbench.scenario(pattern="one-way", size=[1000 * step for step in range(100, 300, 10)], ramp=True, count=20,
                            warmup=0)
    assert [trial["status"] for trial in mwbench.run(ramp, "--verify", "-t", "zenoh,path=shm").trials] == ["ok"] * 20


def test_the_watchdogs_of_shared_memory_are_scheduled_as_their_worker(mwbench):
    run = mwbench.start(*SHARED_FOR_A_MINUTE).wait_for_measuring()
    threads = [task for worker in run.workers() for task in Path(f"/proc/{worker}/task").iterdir()]
    assert sum((task / "comm").read_text().startswith("Watchdog") for task in threads) == 4
    assert {os.sched_getscheduler(int(task.name)) for task in threads} == {os.SCHED_OTHER}
    interrupt(run, signal.SIGINT)


def test_removes_the_shared_memory_of_killed_workers(mwbench):
    run = mwbench.start(*SHARED_FOR_A_MINUTE).wait_for_measuring()
    files = {file for worker in run.workers()
             for file in re.findall(r"/dev/shm/\S+\.zenoh", Path(f"/proc/{worker}/maps").read_text())}
    assert files
    signal_all(run.workers(), signal.SIGKILL)
    run.wait(3)
    assert not any(Path(file).exists() for file in files)


def test_names_a_limit_on_locked_memory_that_is_too_low(mwbench):
    limited = ["prlimit", "--memlock=65536", "unshare", "--map-root-user"]
    run = mwbench.run("ping-pong", "-t", "zenoh,path=shm", prefix=limited, expect=2)
    assert re.search(r"needs to lock \d+ MiB.*path=tcp", run.stderr)


@pytest.mark.parametrize("role", ["publisher", "subscriber"])
def test_names_that_limit_when_only_the_sum_of_the_streams_is_beyond_it(mwbench, role):
    run = mwbench.run("robot", "--duration", "200ms", "--warmup", 0, "-t", "zenoh,path=shm",
                      "--launch", f"{role}=prlimit --memlock={8 << 20} unshare --map-root-user", expect=3)
    assert [trial["status"] for trial in run.trials] == ["ok"] + 4 * ["failed"]
    assert re.search(r"needs to lock more memory.*path=tcp", run.stdout)


@pytest.mark.parametrize("dispatch", ["pull", "listener"])
def test_a_silent_change_from_shared_memory_to_tcp_fails_the_trial(mwbench, dispatch):
    own_memory = """unshare --map-root-user --mount sh -c 'mount -t tmpfs none /dev/shm && exec "$@"' sh"""
    run = mwbench.run("ping-pong", "-t", f"zenoh,path=shm,dispatch={dispatch}",
                      "--launch", f"subscriber={own_memory}", expect=3)
    assert "sent a message over TCP" in run.stdout


def test_an_installation_loads_its_own_copy_of_the_library_and_no_other_from_there(tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path], check=True, capture_output=True)
    loaded = subprocess.run(["ldd", tmp_path / "bin/mwbench"], check=True, capture_output=True, text=True).stdout
    assert [line.split()[0] for line in loaded.splitlines() if str(tmp_path) in line] == ["libzenohc.so"]
    assert str(BUILD) not in loaded and "not found" not in loaded
