"""A private broker on a named address lets in its run and nobody else, and its password is never written."""

import re
import signal
import subprocess

import pytest

from faults import interrupt
from harness import proc_text

ADDRESS = "127.0.0.2"
# What a password made for a run looks like.
PASSWORD = re.compile(rb"(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])")
STRANGERS = ["", "mwbench:wrong@"]
# Each private broker, its URL, and how its client words a refusal.
BROKERS = {
    "mqtt": ("tcp://{}", "user name and password"),
    "rabbitmq": ("amqp://{}", "user name and password"),
    "proton,broker=qpid": ("amqp://{}/default", "cannot log in"),
    "jms": ("tcp://{}", "password is invalid"),
    "jms,provider=openmq": ("mqtcp://{}/jms", "Login failed"),
}


def listeners_beyond_localhost(pids):
    sockets = subprocess.run(["ss", "--no-header", "--listening", "--numeric", "--processes", "--tcp", "--udp"],
                             check=True, capture_output=True, text=True).stdout.splitlines()
    places = [line.split()[4] for line in sockets if any(f"pid={pid}," in line for pid in pids)]
    return [place for place in places if not place.startswith(("127.0.0.1:", "[::1]:"))]


@pytest.mark.parametrize("transport", BROKERS)
def test_only_the_run_can_log_in_and_its_password_is_not_written(mwbench, transport):
    run = mwbench.start("ping-pong", "--rate", 20, "--duration", "2min", "--warmup", 0, "-t", transport,
                        "--address", f"broker={ADDRESS}").wait_for_measuring()
    (endpoint,) = listeners_beyond_localhost(run.broker_processes())
    assert endpoint.startswith(ADDRESS + ":")
    seen = "".join(proc_text(pid, "cmdline") + proc_text(pid, "environ") for pid in run.broker_processes())
    seen += "".join(proc_text(pid, "cmdline") for pid in run.processes())

    url, refusal = BROKERS[transport]
    for login in STRANGERS:
        trial = mwbench.run("ping-pong", "--count", 1, "--warmup", 0,
                            "-t", f"{transport},url={url.format(login + endpoint)}", expect=3).trial
        assert any(refusal in notice["message"] for notice in trial["notices"]), trial["notices"]
    if transport == "jms":
        # ActiveMQ takes no hash, so its configuration shows that the pattern finds a password.
        (configuration,) = run.temp.rglob("activemq.xml")
        assert PASSWORD.search(configuration.read_bytes())

    (trial,) = interrupt(run, signal.SIGINT)
    assert trial["messages"]["received"] > 0
    assert not PASSWORD.search((seen + run.stdout + run.stderr).encode())
    for file in run.out.rglob("*"):
        assert file.is_dir() or not PASSWORD.search(file.read_bytes()), file
