"""Faults and rates that the test sets from outside must come out of the executable as they went in."""

import os
import signal
import subprocess
import time

import pytest

from harness import codes, wait_until
from mqtt_link import MqttLink

pytestmark = pytest.mark.idle_machine

SIZE = 100


@pytest.fixture
def one_way(mwbench):
    return mwbench.scenario(pattern="one-way", size=SIZE, rate=1000, count=300, warmup=20)


def test_a_link_made_5_ms_slower_reads_5_ms_slower(mwbench, mosquitto, one_way):
    with MqttLink(mosquitto.port, SIZE) as plain, MqttLink(mosquitto.port, SIZE, delay=0.005) as slow:
        run = mwbench.run(one_way, "--rate", 200, "-t", f"mqtt,url={plain.url},mqtt,url={slow.url}")
    before, after = (trial["latency_ns"] for trial in run.trials)
    assert after["min"] >= 5e6
    assert after["p25"] - before["p25"] == pytest.approx(5e6, abs=0.6e6)


def test_planted_drops_duplicates_swaps_and_damage_are_counted_exactly(mwbench, mosquitto, one_way):
    dropped, doubled, kept_back = {0, 17, 18, 299}, {5, 250, 298}, []

    def tamper(index, packet):
        if index == 100:
            kept_back.append(packet)
        if index == 200:
            return [packet[:-1] + bytes([packet[-1] ^ 1])]
        if index in dropped or index == 100:
            return []
        return [packet] * (2 if index in doubled else 1) + (kept_back if index == 102 else [])

    with MqttLink(mosquitto.port, SIZE, tamper) as link:
        run = mwbench.run(one_way, "-t", f"mqtt,qos=0,url={link.url}", expect=3)
    assert run.trial["messages"] == dict(
        sent=300, unsent=0, expected=300, received=296, lost=4, duplicated=3, reordered=1, corrupt=1)
    rows = run.samples()
    assert {row["seq"] for row in rows if row["received_ns"] is None} == dropped
    assert {row["seq"] for row in rows if row["copies"] == 2} == doubled
    assert [row["seq"] for row in rows if row["corrupt"]] == [200]
    assert rows[100]["arrival_index"] == rows[102]["arrival_index"] + 1


@pytest.mark.parametrize("qos, status, exit_status", [(0, "ok", 0), (1, "lossy", 3)])
def test_loss_is_a_fault_only_under_a_reliable_guarantee(mwbench, mosquitto, one_way, qos, status, exit_status):
    with MqttLink(mosquitto.port, SIZE, lambda index, packet: [] if index == 299 else [packet]) as link:
        trial = mwbench.run(
            one_way, "--timeout", "1s", "-t", f"mqtt,qos={qos},url={link.url}", expect=exit_status).trial
    assert (trial["status"], trial["messages"]["lost"]) == (status, 1)


def test_a_lost_reply_frees_its_slot_under_best_effort(mwbench, mosquitto):
    with MqttLink(mosquitto.port, SIZE, lambda index, packet: [] if index == 40 else [packet]) as link:
        trial = mwbench.run("ping-pong", "--size", SIZE, "--count", 100, "--warmup", 5,
                            "--delivery", "best-effort", "-t", f"mqtt,url={link.url}").trial
    # The link drops the 41st message on the way out, and the 41st on the way back.
    assert (trial["messages"]["lost"], trial["latency_ns"]["count"], trial["rtt_ns"]["count"]) == (2, 99, 98)


def test_verify_finds_damage_in_the_middle(mwbench, mosquitto, one_way):
    def tamper(index, packet):
        return [packet[:-50] + bytes([packet[-50] ^ (index == 7)]) + packet[-49:]]

    with MqttLink(mosquitto.port, SIZE, tamper) as link:
        trial = mwbench.run(one_way, "--verify", "-t", f"mqtt,url={link.url}", expect=3).trial
    assert (trial["status"], trial["messages"]["corrupt"]) == ("lossy", 1)


@pytest.mark.parametrize("window", [1, 100])
def test_a_broker_frozen_for_a_second_shows_in_a_thousand_messages(mwbench, mosquitto, one_way, window):
    run = mwbench.start(one_way, "--count", 3000, "-t", f"mqtt,window={window},url={mosquitto.url}")
    run.wait_for_measuring()
    began = time.monotonic()
    os.kill(mosquitto.pids[0], signal.SIGSTOP)
    time.sleep(1)
    os.kill(mosquitto.pids[0], signal.SIGCONT)
    frozen_ms = 1000 * (time.monotonic() - began)
    trial = run.wait().trial
    assert trial["status"] == "ok"
    assert trial["latency_ns"]["max"] / 1e6 == pytest.approx(frozen_ms, rel=0.2)
    # Catching up delays some more.
    assert 0.95 * frozen_ms < sum(row["latency_ns"] > 20e6 for row in run.samples()) < 1.5 * frozen_ms


def test_close_rates_are_each_held(mwbench, one_way):
    run = mwbench.run(one_way, "--rate", "600,800,1000", "--duration", "2s", "-t", "udp", realtime=True)
    for trial, rate in zip(run.trials, [600, 800, 1000]):
        rows = run.samples(trial)
        assert len(rows) == 2 * rate
        assert [row["due_ns"] for row in rows] == [round(i * 1e9 / rate) for i in range(2 * rate)]
        # Medians, so that one hiccup of the machine at either end decides nothing.
        spans = sorted(late["sent_ns"] - early["sent_ns"] for early, late in zip(rows, rows[rate:]))
        assert spans[rate // 2] == pytest.approx(1e9, rel=0.001)


@pytest.mark.parametrize("size", [8, 1021, 70001])
def test_an_outside_subscriber_sees_exactly_the_size_asked_for(mwbench, mosquitto, one_way, tmp_path, size):
    seen = tmp_path / "seen"
    command = ["stdbuf", "-oL", "mosquitto_sub", "-d", "-h", "127.0.0.1", "-p", str(mosquitto.port), "-t", "#"]
    with seen.open("w") as log, subprocess.Popen([*command, "-F", "%l"], stdout=log) as spy:
        try:
            wait_until(lambda: "SUBACK" in seen.read_text())
            mwbench.run(one_way, "--size", size, "--count", 50, "-t", f"mqtt,url={mosquitto.url}")
        finally:
            spy.terminate()
    sizes = [int(line) for line in seen.read_text().splitlines() if line.isdigit()]
    assert len(sizes) >= 70 and set(sizes) == {size}


def test_a_link_that_is_too_slow_is_overloaded_and_loses_nothing(mwbench, mosquitto, one_way):
    with MqttLink(mosquitto.port, SIZE, capacity=500) as link:
        transport = ["-t", f"mqtt,url={link.url}"]
        growing = mwbench.run(one_way, *transport, "--budget", "p50<10s", expect=1).trial
        stopped = mwbench.run(one_way, *transport, "--max-backlog", 50 * SIZE).trial
    assert growing["status"] == stopped["status"] == "overloaded"
    assert growing["throughput"]["received_per_s"] == pytest.approx(500, rel=0.1)
    assert "backlog_limit" in codes(stopped)
    counts = stopped["messages"]
    assert counts["unsent"] > 0 and counts["sent"] + counts["unsent"] == 300 and counts["lost"] == 0


def test_a_sender_that_falls_behind_stops_at_max_time(mwbench, one_way):
    trial = mwbench.run(one_way, "--size", "4MiB", "--rate", "1e6", "--count", 100_000, "--warmup", 1,
                        "--max-time", "200ms", "-t", "tcp").trial
    assert trial["status"] == "overloaded" and {"time_limit", "publish_blocked"} <= codes(trial)
    assert trial["messages"]["unsent"] > 90_000 and trial["messages"]["lost"] == 0


def test_polling_adds_half_its_period(mwbench, one_way):
    run = mwbench.run(one_way, "--receive", "poll:10ms", "--count", 1000, "-t", "shm")
    assert run.trial["transit_ns"]["p50"] == pytest.approx(5e6, rel=0.25)
    assert all(0 <= row["receive_call_ns"] for row in run.samples())


def test_a_slow_acknowledgement_is_not_charged_to_the_last_round_trip(mwbench):
    # Stock Fast-DDS acknowledges only at its next heartbeat, up to 3 s later.
    run = mwbench.run("ping-pong", "--count", 50, "--warmup", 5, "-t", "fastdds,preset=stock")
    assert run.samples()[-1]["rtt_ns"] < 200e6
