"""What is particular to the mqtt transport."""

import os
import re
import signal
import socket
import time

import pytest

import secured_brokers
from faults import failure_of, pause_subscriber
from secured_brokers import LOGIN

LIMITS = "max_inflight_messages 5\nmax_packet_size 4096\nmax_queued_messages 100000"


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return secured_brokers.Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="module")
def strict(tmp_path_factory, certificates):
    with secured_brokers.mosquitto(tmp_path_factory.mktemp("mosquitto"), certificates, LIMITS) as broker:
        yield broker


def variant(broker, *options):
    return ",".join([f"mqtt,url=tcp://{LOGIN}@127.0.0.1:{broker.port}", *options])


@pytest.mark.parametrize("preset", ["tuned", "stock"])
def test_the_private_broker_keeps_what_a_stopped_subscriber_is_behind_on(mwbench, preset):
    run = mwbench.start("queue-flood", "--size", 50, "--count", 20000, "--rate", 10000, "--warmup", 0,
                        "-t", f"mqtt,version=3.1.1,preset={preset}")
    assert pause_subscriber(run, 1).wait().trial["messages"]["received"] == 20000
    # Mosquitto's defaults hold 1,020.
    assert max(row["in_flight"] for row in run.samples()) > 1020


@pytest.mark.parametrize("window", [1, 7])
def test_a_window_holds_when_the_broker_stops_acknowledging(mwbench, mosquitto, window):
    run = mwbench.start("size-sweep", "--size", 50, "--rate", 200, "--count", 300, "--warmup", 0,
                        "-t", f"mqtt,url={mosquitto.url},window={window}").wait_for_measuring()
    (broker,) = mosquitto.pids
    os.kill(broker, signal.SIGSTOP)
    time.sleep(0.5)
    os.kill(broker, signal.SIGCONT)
    rows = run.wait().samples()
    blocked = max(rows, key=lambda row: row["publish_call_ns"])
    handed_over = [row for row in rows if row["seq"] < blocked["seq"] and
                   row["received_ns"] > blocked["sent_ns"] + blocked["publish_call_ns"] / 2]
    # With window=1 a call waits for its own message, and otherwise for room.
    assert len(handed_over) == 0 if window == 1 else window - 1 <= len(handed_over) <= window


@pytest.mark.parametrize("dispatch", ["pull", "listener"])
def test_the_receive_maximum_caps_the_window(mwbench, strict, dispatch):
    trial = mwbench.run("watermark", "--count", 500, "--warmup", 0,
                        "-t", variant(strict, "qos=2", "window=50", f"dispatch={dispatch}")).trial
    assert trial["effective"]["window"] == "5"
    assert trial["messages"]["received"] == 500


def test_the_maximum_packet_size_is_named(mwbench, strict):
    assert "Maximum Packet Size is 4096" in failure_of(mwbench, variant(strict), "--size", 4096)
    assert mwbench.run("ping-pong", "--size", 4000, "--count", 5, "-t", variant(strict)).trial["status"] == "ok"


def test_the_maximum_qos_is_named(mwbench, tmp_path, certificates):
    with secured_brokers.mosquitto(tmp_path, certificates, "max_qos 0") as broker:
        assert "use qos=0" in failure_of(mwbench, variant(broker))
        assert "use qos=0" in failure_of(mwbench, variant(broker, "version=3.1.1"))


def test_a_prefix_and_a_client_id_fit_a_brokers_rules(mwbench, strict):
    assert "Not authorized" in failure_of(mwbench, variant(strict, "topic_prefix=office/"))
    mwbench.run("ping-pong", "--count", 5, "-t", variant(strict, "topic_prefix=plant/", "client_id=rig-"))
    assert len(set(re.findall(r" as (rig-\w+)", strict.log.read_text()))) == 2


def test_a_message_larger_than_the_sockets_buffer_passes(mwbench):
    trial = mwbench.run("ping-pong", "--size", "24MiB", "--count", 2, "--warmup", 0, "--verify",
                        "-t", "mqtt").trial
    assert trial["messages"]["received"] == 2


def test_no_connection_goes_to_a_web_proxy(mwbench):
    with secured_brokers.closed_port() as port:
        proxy = {"http_proxy": f"http://127.0.0.1:{port}"}
        assert mwbench.run("ping-pong", "--count", 5, "-t", "mqtt", env=proxy).trial["status"] == "ok"


def test_a_port_that_never_answers_is_named(mwbench):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "no answer" in failure_of(mwbench, f"mqtt,url=tcp://127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize("option, cause", [("topic_prefix=a/#", "wildcards"), ("qos=3", "from 0 to 2"),
                                           ("url=tcp://127.0.0.1:1/topic", "no path")])
def test_options_that_cannot_work_are_refused(mwbench, option, cause):
    assert cause in mwbench("run", "ping-pong", "--dry-run", "-t", f"mqtt,{option}", expect=2).stderr
