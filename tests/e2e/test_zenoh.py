"""What is particular to Zenoh: its congestion control, its two transports, and its library."""

import subprocess

from faults import pause_subscriber
from harness import BUILD

FLOOD = ["queue-flood", "--size", "1MiB", "--duration", "700ms", "--warmup", 0, "-t", "zenoh"]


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


def test_a_message_that_the_low_latency_transport_cannot_carry_is_refused(mwbench):
    run = mwbench.run("ping-pong", "--size", "1MiB", "-t", "zenoh,low_latency=true", expect=2)
    assert "at most 32000 B" in run.stdout + run.stderr


def test_an_installation_loads_its_own_copy_of_the_library_and_no_other_from_there(tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path], check=True, capture_output=True)
    loaded = subprocess.run(["ldd", tmp_path / "bin/mwbench"], check=True, capture_output=True, text=True).stdout
    assert [line.split()[0] for line in loaded.splitlines() if str(tmp_path) in line] == ["libzenohc.so"]
    assert str(BUILD) not in loaded and "not found" not in loaded
