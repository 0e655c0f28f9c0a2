import os
import re
import signal
from pathlib import Path

import pytest

from dds_checks import SMALL, assert_stays_on_loopback, traced_calls
from harness import proc_text, signal_all

SHARED_PATHS = ["shm", "data-sharing"]
PROFILE = """<?xml version="1.0"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors><transport_descriptor>
    <transport_id>own</transport_id><type>UDPv4</type><receiveBufferSize>100000</receiveBufferSize>
  </transport_descriptor></transport_descriptors>
  <participant profile_name="participant" is_default_profile="true"><rtps>
    <userTransports><transport_id>own</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>
  </rtps></participant>
  <data_writer profile_name="writer" is_default_profile="true">
    <qos><publishMode><kind>ASYNCHRONOUS</kind></publishMode></qos>
    <times><heartbeatPeriod><sec>0</sec><nanosec>25000000</nanosec></heartbeatPeriod></times>
  </data_writer>
</profiles>
"""


def profile_file(mwbench, text):
    file = mwbench.folder / "profile.xml"
    file.write_text(text)
    return file


def shared_files_of(pid):
    return {Path(name) for name in re.findall(r"/dev/shm/fast\S+", proc_text(pid, "maps"))}


@pytest.mark.parametrize("path, over_udp", [("udp", True), ("shm", False), ("data-sharing", False)])
def test_data_takes_the_path_that_was_asked_for(mwbench, path, over_udp):
    calls, run = traced_calls(mwbench, *SMALL, "--size", 30000, "-t", f"fastdds,path={path}")
    assert any(int(size) >= 30000 for size in re.findall(r"send.* = (\d+)$", calls, re.M)) == over_udp
    assert run.trial["effective"]["path"] == path
    assert_stays_on_loopback(calls)
    assert not re.search(r'bind\(.*"(?!127\.0\.0\.1")\d', calls)


@pytest.mark.parametrize("path", SHARED_PATHS)
def test_removes_the_files_of_killed_workers_and_no_others(mwbench, path):
    words = ["size-sweep", "--size", 64, "-t", f"fastdds,path={path}", "--duration"]
    neighbour = mwbench.start(*words, "60s").wait_for_measuring()
    run = mwbench.start(*words, "60s").wait_for_measuring()
    own, neighbours = (set().union(*map(shared_files_of, each.workers())) for each in (run, neighbour))
    assert own and neighbours
    # What another program left when it was killed in the meantime.
    strangers = {Path(f"/dev/shm/fastrtps_{os.getpid():016x}{end}") for end in ("", "_el")}
    try:
        for file in strangers:
            file.touch()
        signal_all(run.workers(), signal.SIGKILL)
        run.wait(3)
        assert {file for file in own | neighbours | strangers if file.exists()} == neighbours | strangers
    finally:
        for file in strangers:
            file.unlink(missing_ok=True)
        neighbour.process.send_signal(signal.SIGINT)
        neighbour.wait(128 + signal.SIGINT)


@pytest.mark.parametrize("path", SHARED_PATHS)
def test_names_a_dev_shm_that_is_too_small(mwbench, path):
    small = ["unshare", "--map-root-user", "--mount", "sh", "-ec",
             'mount -t tmpfs -o size=4m tmpfs /dev/shm; exec "$@"', "sh"]
    run = mwbench.run(*SMALL, "--size", "2MiB", "-t", f"fastdds,path={path}", prefix=small, expect=2)
    assert re.search(r"needs [\d.]+ MiB in /dev/shm, which has 4.0 MiB free.*path=udp", run.stderr)


def test_a_profile_replaces_the_preset_but_stays_on_loopback(mwbench):
    calls, run = traced_calls(mwbench, *SMALL, "-t", f"fastdds,profile={profile_file(mwbench, PROFILE)}")
    expected = {"path": "udp", "receive_buffer": "100000", "publish": "async", "heartbeat_period": "25ms",
                "nack_response_delay": "5ms", "reliability": "reliable", "history": "keep-all"}
    assert {name: run.trial["effective"][name] for name in expected} == expected
    assert_stays_on_loopback(calls)


def test_a_mistake_in_a_profile_is_named(mwbench):
    profile = profile_file(mwbench, PROFILE.replace("publishMode", "publishMood"))
    assert "publishMood" in str(mwbench.run(*SMALL, "-t", f"fastdds,profile={profile}", expect=3).trial["notices"])


@pytest.mark.parametrize("history", ["0", "-1", "8k", "all", "99999999999"])
def test_refuses_a_history_that_is_no_depth(mwbench, history):
    assert "keep-all or a depth" in mwbench.run(*SMALL, "-t", f"fastdds,history={history}", expect=2).stderr


def test_loss_from_a_shallow_history_is_a_figure(mwbench):
    trial = mwbench.run("queue-flood", "--size", 50, "--receive", "poll:5ms", "-t", "fastdds,history=1").trial
    assert trial["status"] == "ok"
    assert trial["messages"]["lost"] > 0
