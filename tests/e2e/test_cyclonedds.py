import re

import pytest

from dds_checks import OUTSIDE, SMALL, assert_stays_on_loopback, domains, traced_calls


def with_profile(mwbench, general, domain="any"):
    file = mwbench.folder / "profile.xml"
    file.write_text(f"""<?xml version="1.0"?>
        <CycloneDDS xmlns="https://cdds.io/config"><Domain Id="{domain}">
          <General>{general}</General>
          <!-- <Discovery><Peers><Peer address="{OUTSIDE}"/></Peers></Discovery> -->
        </Domain></CycloneDDS>""")
    return f"cyclonedds,profile={file}"


def datagram_sizes(calls):
    return [int(size) for size in re.findall(r"sendmsg.* = (\d+)$", calls, re.M)]


@pytest.mark.parametrize("transport, batched", [
    ("cyclonedds", True), ("cyclonedds,batch=false", False), ("cyclonedds,preset=stock", False)])
def test_only_a_tuned_flood_is_batched(mwbench, transport, batched):
    calls, run = traced_calls(mwbench, "queue-flood", "--size", 50, "--count", 3000, "--warmup", 0, "-t", transport)
    assert run.trial["messages"]["received"] == 3000
    assert (len(datagram_sizes(calls)) < 3000) == batched


def test_a_profile_replaces_the_preset_but_stays_on_loopback(mwbench):
    transport = with_profile(mwbench, "<MaxMessageSize>3000B</MaxMessageSize><AllowMulticast>true</AllowMulticast>")
    calls, _ = traced_calls(mwbench, *SMALL, "--size", 20000, "-t", transport)
    assert 2000 < max(datagram_sizes(calls)) <= 3000
    assert_stays_on_loopback(calls)


def test_a_profile_for_one_domain_needs_that_domain(mwbench):
    transport = with_profile(mwbench, "", domain=7)
    assert "add domain=7" in mwbench.run(*SMALL, "-t", transport, expect=2).stderr
    calls, _ = traced_calls(mwbench, *SMALL, "-t", f"{transport},domain=7")
    assert domains(calls) == {7}


def test_a_mistake_in_a_profile_is_named(mwbench):
    transport = with_profile(mwbench, "<Mistake>1</Mistake>")
    assert "Mistake" in str(mwbench.run(*SMALL, "-t", transport, expect=3).trial["notices"])
