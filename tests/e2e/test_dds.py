"""What must hold on both DDS transports."""

import pytest

from dds_checks import OUTSIDE, SMALL, assert_stays_on_loopback, domains, traced_calls

pytestmark = pytest.mark.parametrize("transport", ["fastdds", "cyclonedds"])


def test_keeps_to_loopback_and_a_private_domain_whatever_the_environment_says(mwbench, transport):
    calls, _ = traced_calls(mwbench, *SMALL, "-t", transport, env={
        "ROS_DOMAIN_ID": "0", "ROS_DISCOVERY_SERVER": OUTSIDE,
        "CYCLONEDDS_URI": f'<Discovery><Peers><Peer address="{OUTSIDE}"/></Peers></Discovery>'})
    assert_stays_on_loopback(calls)
    (domain,) = domains(calls)
    assert 1 <= domain <= 100


def test_joins_the_domain_that_was_asked_for(mwbench, transport):
    calls, _ = traced_calls(mwbench, *SMALL, "-t", f"{transport},domain=0")
    assert domains(calls) == {0}


def test_reaches_a_hundred_subscribers(mwbench, transport):
    trial = mwbench.run("subscriber-scaling", "-t", transport, "--subscribers", 100, "--size", 64, "--rate", 10,
                        "--count", 5, "--warmup", 0, "--timeout", "60s").trial
    assert trial["messages"]["received"] == 500


def test_skips_more_processes_than_a_domain_has_ports_for(mwbench, transport):
    run = mwbench.run("subscriber-scaling", "-t", transport, "--subscribers", 120, expect=2)
    assert "ports for 120 processes" in run.stderr


def test_loses_nothing_through_the_usual_small_socket_buffers(mwbench, transport):
    trial = mwbench.run("queue-flood", "-t", f"{transport},socket_buffer=212992", "--size", "2MiB",
                        "--subscribers", 3, "--count", 20, "--warmup", 0, "--verify").trial
    assert (trial["status"], trial["messages"]["received"]) == ("ok", 60)


def test_a_listener_keeps_returning_messages_when_its_window_is_full(mwbench, transport):
    run = mwbench.run("watermark", "-t", f"{transport},dispatch=listener,socket_buffer=128KiB", "--watermark", 2000,
                      "--size", "16KiB", "--count", 5000, "--warmup", 0, "--verify")
    assert (run.trial["status"], run.trial["messages"]["received"]) == ("ok", 5000)


def test_refuses_a_profile_that_would_have_no_effect(mwbench, transport):
    profile = mwbench.folder / "other.xml"
    profile.write_text("<settings/>")
    assert str(profile) in mwbench.run(*SMALL, "-t", f"{transport},profile={profile}", expect=2).stderr
