"""What is particular to the zeromq transport."""

import subprocess

from faults import pause_subscriber

FLOOD = ["queue-flood", "--size", "1MiB", "--duration", "700ms", "--warmup", 0]


def test_a_stopped_subscriber_holds_a_reliable_flood_back(mwbench):
    run = mwbench.start(*FLOOD, "--subscribers", 2, "-t", "zeromq")
    trial = pause_subscriber(run, 0.5).wait().trial
    assert trial["status"] == "ok" and trial["effective"]["high_water_mark"] == "8"
    # A queue at each end, and the kernel's buffers between them.
    assert max(row["in_flight"] for row in run.samples()) < 64


def test_best_effort_drops_instead(mwbench):
    run = mwbench.start(*FLOOD, "--rate", 200, "--delivery", "best-effort", "-t", "zeromq,path=ipc,high_water_mark=2")
    trial = pause_subscriber(run, 0.3).wait().trial
    assert trial["messages"]["lost"] > 0 and trial["effective"]["xpub_nodrop"] == "false"


def test_streams_share_one_connection(mwbench):
    streams = {name: {"size": 64, "rate": 100} for name in ["first", "second", "third"]}
    run = mwbench.start(mwbench.scenario(pattern="one-way", count=70, warmup=0, streams=streams),
                        "-t", "zeromq,high_water_mark=1").wait_for_measuring()
    connections = subprocess.check_output(["ss", "--tcp", "--numeric", "--processes"], text=True)
    assert [connections.count(f"pid={worker},") for worker in run.workers()] == [1, 1]
    assert [trial["messages"]["received"] for trial in run.wait().trials] == [70, 70, 70]
