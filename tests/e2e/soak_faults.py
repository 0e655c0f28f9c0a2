"""Random faults in every phase of every adapter. scripts/soak runs it; MWBENCH_SOAK_FAULTS says how many."""

import contextlib
import itertools
import os
import random
import signal
import time

import pytest

from faults import BROKERED, FAULTS, TIMEOUT, WITH_A_DAEMON, interrupt, restart_broker
from harness import BASELINES, MIDDLEWARES, wait_until

SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"]
PHASES = ["connecting", "warming up", "measuring", "draining"]
TRANSPORTS = [*MIDDLEWARES, *BASELINES, "fastdds,path=shm", "proton,broker=none"]
MATRIX = [(transport, fault, phase)
          for transport, fault, phase in itertools.product(TRANSPORTS, [*FAULTS, *SIGNALS], PHASES)
          if transport in WITH_A_DAEMON or not fault.startswith("broker")]
random.Random(int(os.environ.get("MWBENCH_SOAK_SEED", 1))).shuffle(MATRIX)
COUNT = 100


@pytest.mark.parametrize("transport, fault, phase", MATRIX[:int(os.environ.get("MWBENCH_SOAK_FAULTS", len(MATRIX)))])
def test_a_fault_never_hangs_leaves_anything_or_passes_for_ok(mwbench, transport, fault, phase):
    plant(mwbench, transport, fault, phase)
    if fault == "SIGKILL":
        # A library's files outlive a killed run, until the next one removes them.
        mwbench.run("ping-pong", "--count", 1, "--warmup", 0, "-t", "shm")


def plant(mwbench, transport, fault, phase):
    chance = random.Random(transport + fault + phase)
    scenario = mwbench.scenario(pattern=chance.choice(["one-way", "echo"]), size=chance.choice([8, 5000, 60000]),
                                rate=200, count=COUNT, warmup="60s" if phase == "warming up" else 0,
                                timeout=f"{TIMEOUT}s")
    run = mwbench.start(scenario, "-t", transport)
    wait_until(lambda: len(run.workers()) == 2)
    if phase in ("measuring", "draining"):
        run.wait_for_measuring()
    time.sleep({"connecting": 0, "warming up": 1, "measuring": 0.2, "draining": chance.uniform(0.45, 0.5)}[phase])

    if fault in SIGNALS and phase != "draining":
        interrupt(run, getattr(signal, fault))
        return
    victims, number = ([run.process.pid], getattr(signal, fault)) if fault in SIGNALS else (
        FAULTS[fault][0](run), FAULTS[fault][1])
    for pid in victims:
        # The trial may just have ended.
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)
    # While connecting, a library gets a few seconds even under a short timeout.
    run.wait(None, timeout=TIMEOUT + 5 + (4 if phase in ("connecting", "warming up") else 0))
    for trial in run.trials:
        if trial["status"] in ("ok", "overloaded"):
            assert phase == "draining" and trial["messages"]["received"] == trial["messages"]["sent"] == COUNT
        else:
            assert trial["status"] == ("interrupted" if fault in SIGNALS else "failed"), trial["notices"]


@pytest.mark.parametrize("pattern", ["one-way", "echo"])
@pytest.mark.parametrize("transport", [*BROKERED, "mqtt,dispatch=listener", "proton,broker=qpid",
                                       "jms,dispatch=listener", "jms,provider=openmq"])
def test_a_restarted_broker_never_passes_for_ok(mwbench, transport, pattern):
    ((_, failed),) = restart_broker(mwbench, [transport], pattern)
    assert failed["messages"]["received"] > 0
