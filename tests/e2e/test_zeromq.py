"""What is particular to the zeromq transport."""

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
