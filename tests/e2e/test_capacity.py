"""mwbench capacity, on a link whose capacity is known."""

import pytest

from mqtt_link import MqttLink

pytestmark = pytest.mark.idle_machine

SEARCH = ["size-sweep", "--size", 100]


def test_it_finds_the_capacity_of_a_link_within_5_percent(mwbench, mosquitto):
    with MqttLink(mosquitto.port, 100, capacity=2345) as link:
        run = mwbench.run(*SEARCH, "--budget", "p50<10ms,lost=0", "-t", f"mqtt,url={link.url}", command="capacity")
    (found,) = run.summary["capacity"]
    assert found["highest_held"] == pytest.approx(2345, rel=0.05)
    assert found["highest_held"] < found["lowest_failed"] <= 1.031 * found["highest_held"]
    confirming = [trial for trial in run.trials if trial["settings"]["rate"] == found["highest_held"]]
    assert found["confirmations"] == 3 <= len(confirming) and run.samples(confirming[0])


def test_it_says_when_no_rate_meets_the_budget(mwbench):
    run = mwbench.run(*SEARCH, "--budget", "p50<1ns", "--min-rate", 200, "--count", 20, "-t", "tcp",
                      command="capacity", expect=1)
    (found,) = run.summary["capacity"]
    assert (found["highest_held"], found["lowest_failed"]) == (None, 200)
    assert "no rate" in run.stdout and "missed p50<1ns" in run.stdout


def test_it_says_when_the_harness_is_the_limit(mwbench):
    run = mwbench.run(*SEARCH, "--budget", "p50<1ns", "--min-rate", "50M", "--count", 1000, "-t", "shm",
                      command="capacity", expect=1)
    assert run.summary["capacity"][0]["limited_by"] == "harness"


def test_it_needs_a_budget_that_bounds_the_rate(mwbench):
    assert "needs a budget" in mwbench("capacity", "ping-pong", expect=2).stderr
    assert "cannot bound" in mwbench("capacity", "ping-pong", "--budget", "throughput>5", expect=2).stderr


def test_a_burst_is_sent_whole_and_is_no_overload(mwbench):
    run = mwbench.run(*SEARCH, "--arrivals", "burst:2000", "--budget", "lost=0", "--max-rate", 1000, "--repeat", 1,
                      "-t", "tcp", command="capacity")
    assert (run.trial["status"], run.trial["messages"]["sent"]) == ("ok", 2000)
    assert run.summary["capacity"][0]["limited_by"] == "range"
