"""Faults, planted in real processes, and what must follow from each."""

import json
import os
import re
import signal
import time

from harness import PrivateBroker, codes, signal_all, wait_until

TIMEOUT = 2
BROKERED = ["mqtt", "rabbitmq", "proton", "jms", "nats"]
# RouDi, too, is started privately, but cannot be named by url=.
WITH_A_DAEMON = [*BROKERED, "iceoryx"]
# The victims, the signal, and the notice that must name it.
FAULTS = {
    "broker killed": (lambda run: run.broker_processes(), signal.SIGKILL, "broker_died"),
    "broker frozen": (lambda run: run.broker_processes(), signal.SIGSTOP, "broker_frozen"),
    "publisher killed": (lambda run: run.workers()[:1], signal.SIGKILL, "worker_died"),
    "publisher hung": (lambda run: run.workers()[:1], signal.SIGSTOP, "worker_died"),
    "subscriber crashed": (lambda run: run.workers()[1:], signal.SIGABRT, "worker_died"),
    "subscriber hung": (lambda run: run.workers()[1:], signal.SIGSTOP, "worker_died"),
}


def failure_of(mwbench, transport, *words):
    trial = mwbench.run("ping-pong", "-t", transport, *words, expect=3).trial
    assert trial["status"] == "failed"
    return " ".join(notice["message"] for notice in trial["notices"])


def start_victim(mwbench, transport, pattern="one-way", warmup=0, timeout=TIMEOUT):
    """A trial that would last a minute, and then a short one."""
    victim = mwbench.scenario("victim.json", pattern=pattern, size=200, rate=500, duration="60s", warmup=warmup,
                              timeout=f"{timeout}s")
    after = mwbench.scenario("after.json", pattern="echo", size=8, count=10, warmup=0)
    return mwbench.start(victim, after, "-t", transport)


def strike(run, fault):
    """Checks that the trial fails in time and names the cause, and that the next one still runs."""
    victims, signal_number, code = FAULTS[fault]
    signal_all(victims(run), signal_number)
    wait_until(lambda: run.trials, TIMEOUT + 5)
    failed, after = run.wait(3).trials
    assert (failed["status"], after["status"]) == ("failed", "ok")
    assert code in codes(failed), failed["notices"]
    return failed


def interrupt(run, signal_number):
    """Checks that the run ends promptly, and that what it saved is valid."""
    run.process.send_signal(signal_number)
    if signal_number == signal.SIGKILL:
        run.wait(-signal.SIGKILL)
        wait_until(lambda: not run.processes(), 5)
        return json.loads((run.out / "summary.json").read_text())["trials"]
    run.wait(128 + signal_number, timeout=10)
    assert all(trial["status"] == "interrupted" for trial in run.trials)
    return run.trials


def measure_a_while(run):
    run.wait_for_measuring()
    time.sleep(0.3)
    return run


def pause_subscriber(run, seconds):
    """Stops the first subscriber for a while, once measuring has begun."""
    subscriber = run.wait_for_measuring().workers()[1]
    os.kill(subscriber, signal.SIGSTOP)
    time.sleep(seconds)
    os.kill(subscriber, signal.SIGCONT)
    return run


def restart_broker(mwbench, transports, pattern="one-way"):
    """Restarts the first transport's broker under a trial of each. Returns each run with its failed trial.

    The runs stand still meanwhile, so that a client that reconnected by itself would find the broker back.
    Their timeout is too long to be what fails them.
    """
    with PrivateBroker(transports[0]) as broker:
        runs = [measure_a_while(start_victim(mwbench, f"{transport},url={broker.url}", pattern, timeout=60))
                for transport in transports]
        paused = [pid for run in runs for pid in [run.process.pid, *run.workers()]]
        signal_all(paused, signal.SIGSTOP)
        try:
            broker.restart()
        finally:
            signal_all(paused[::-1], signal.SIGCONT)
        wait_until(lambda: all(run.trials for run in runs), 5)
        for run in runs:
            failed, after = run.wait(3).trials
            assert (failed["status"], after["status"]) == ("failed", "ok")
            assert re.search("connection|cannot (publish|receive)", failed["notices"][0]["message"]), failed["notices"]
    return [(run, run.trials[0]) for run in runs]
