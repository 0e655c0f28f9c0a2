"""What is particular to the nats transport."""

import os
import socket

import pytest

import secured_brokers
from faults import failure_of, measure_a_while, pause_subscriber, start_victim
from harness import PrivateBroker
from secured_brokers import LOGIN


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    certificates = secured_brokers.Certificates(tmp_path_factory.mktemp("certificates"))
    with secured_brokers.nats(tmp_path_factory.mktemp("nats"), certificates) as broker:
        yield broker


def variant(port, *options, scheme="nats"):
    return ",".join([f"nats,url={scheme}://{LOGIN}@127.0.0.1:{port}", *options])


@pytest.mark.parametrize("options, most_in_flight", [("dispatch=pull", 32), ("dispatch=listener,window=5", 5)])
def test_a_stopped_subscriber_holds_a_flood_back_on_a_server_with_default_limits(mwbench, own, options, most_in_flight):
    run = mwbench.start("queue-flood", "--size", "256KiB", "--subscribers", 2, "--duration", "700ms", "--warmup", 0,
                        "-t", variant(own.port, options))
    trial = pause_subscriber(run, 0.5).wait().trial
    assert trial["status"] == "ok" and trial["versions"]["broker"].startswith("NATS Server 2.")
    # One more is stamped before its publish call waits.
    assert most_in_flight / 2 < max(row["in_flight"] for row in run.samples()) <= most_in_flight + 1


def test_the_servers_limit_on_size_is_named(mwbench, own):
    assert "max_payload of 1048576" in failure_of(mwbench, variant(own.port), "--size", (1 << 20) + 1)
    assert mwbench.run("ping-pong", "--size", "1MiB", "--count", 5, "--warmup", 0,
                       "-t", variant(own.port)).trial["status"] == "ok"


def test_a_prefix_fits_a_servers_rules(mwbench, own):
    assert "Permissions Violation" in failure_of(mwbench, variant(own.port, "topic_prefix=office."))
    mwbench.run("ping-pong", "--count", 5, "-t", variant(own.port, "topic_prefix=plant."))


def test_the_url_must_agree_with_the_server_about_tls(mwbench, own):
    assert "requires TLS" in failure_of(mwbench, variant(own.tls_port))
    assert "does not offer TLS" in failure_of(mwbench, variant(own.port, scheme="tls"))


def test_a_port_that_never_answers_is_named(mwbench):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "no answer" in failure_of(mwbench, variant(silent.getsockname()[1]))


@pytest.mark.parametrize("dispatch", ["pull", "listener"])
def test_a_users_server_that_goes_away_is_named(mwbench, dispatch):
    with PrivateBroker("nats") as broker:
        run = measure_a_while(start_victim(mwbench, f"nats,url={broker.url},dispatch={dispatch}"))
    assert "lost the connection to the broker" in run.wait(3, timeout=15).trials[0]["notices"][0]["message"]


@pytest.mark.parametrize("option, cause", [("topic_prefix=a.*.", "wildcards"), ("topic_prefix=a..", "a dot"),
                                           ("url=nats://127.0.0.1:1/subject", "no path"),
                                           ("url=nats://s3cr3t@127.0.0.1:1", "token")])
def test_options_that_cannot_work_are_refused(mwbench, option, cause):
    assert cause in mwbench("run", "ping-pong", "--dry-run", "-t", f"nats,{option}", expect=2).stderr


@pytest.mark.idle_machine
def test_a_server_on_one_cpu_outlasts_its_garbage_collections_at_real_time_priority(mwbench):
    own, other = sorted(os.sched_getaffinity(0))[:2]
    trial = mwbench.run("queue-flood", "--size", "256KiB", "--count", 300, "--warmup", 0, "-t", "nats",
                        "--cpus", f"publisher={other}:subscriber={other}:broker={own}", realtime=True).trial
    assert trial["messages"]["received"] == 300 and trial["effective"]["broker.GOMAXPROCS"] == "1"
