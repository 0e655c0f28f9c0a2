"""Publisher, broker and subscriber on three hosts, reached through ssh."""

import os
import time

import pytest

from harness import codes, is_measuring, is_worker, proc_text, wait_until
from lab import ADDRESSES, Lab

TIMEOUT = 2


@pytest.fixture
def lab(tmp_path_factory):
    hosts = Lab(tmp_path_factory.mktemp("lab"))
    yield hosts
    try:
        # Only sshd's own children may stay, since they wait for a cut link to return.
        def leftovers():
            return [proc_text(pid, "cmdline") for role in ADDRESSES for pid in hosts.processes_on(role)
                    if not proc_text(pid, "comm").startswith("sshd")]
        wait_until(lambda: not leftovers() and not os.listdir(hosts.temp), TIMEOUT + 8)
        assert not any(os.listdir(f"/proc/{sshd}/root/dev/shm") for sshd in hosts.sshd.values())
    finally:
        hosts.close()


def test_every_network_transport_crosses_three_hosts(mwbench, lab):
    file = mwbench.scenario(pattern="one-way", rate=200, count=30, warmup=0, verify=True, streams={
        "large": {"size": "200KiB"}, "echo": {"pattern": "echo", "size": 64, "subscribers": 2}})
    run = mwbench.run(file, "-t", "all", *lab.flags(), prefix=lab.prefix)
    skipped = {trial["transport"] for trial in run.trials if trial["status"] == "skipped"}
    assert skipped <= {"shm", "iceoryx", "udp"} and "shm" in skipped
    for trial in run.trials:
        if trial["transport"] in skipped:
            continue
        assert trial["messages"]["received"] == trial["messages"]["expected"] > 0, trial["label"]
        roles = {role: host["address"] for host in trial["hosts"] for role in host["roles"]}
        assert roles.items() <= ADDRESSES.items()
        assert ("broker" in roles) == (trial["transport"] in ("mqtt", "rabbitmq", "proton", "jms", "nats"))


@pytest.mark.parametrize("transport, cut", [("fastdds", "subscriber"), ("mqtt", "publisher"), ("rabbitmq", "broker")])
def test_a_cut_link_fails_the_trial_in_time_and_leaves_nothing(mwbench, lab, transport, cut):
    run = mwbench.start("size-sweep", "--size", 200, "--rate", 500, "--duration", "60s", "--timeout", f"{TIMEOUT}s",
                        "-t", transport, *lab.flags(), prefix=lab.prefix)
    wait_until(lambda: run.process.poll() is not None or
               any(map(is_measuring, filter(is_worker, lab.processes_on("publisher")))))
    time.sleep(0.3)
    lab.in_hub(f"ip link set {cut} down")
    trial = run.wait(3, timeout=TIMEOUT + 5).trial
    assert trial["status"] == "failed" and "host_lost" in codes(trial)
    assert f"--launch {cut}" in trial["notices"][0]["message"]
