"""What a message costs the harness: counted in the workers, as the difference between two lengths of trial."""

import re

import pytest

from harness import BUILD

pytestmark = pytest.mark.idle_machine

EXTRA = 50_000


def calls(mwbench, words, count):
    """Allocations and clock reads of all workers. A process table of its own keeps the census the same size."""
    run = mwbench.run(*words.split(), "--count", count, "--format", "none",
                      prefix=["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc",
                              "env", f"LD_PRELOAD={BUILD / 'call_counter.so'}"])
    (log,) = (run.out / "logs").iterdir()
    counts = re.findall(r"allocations (\d+) clock_reads (\d+)", log.read_text())
    assert len(counts) == len(run.trial["processes"])
    return [sum(map(int, column)) for column in zip(*counts)]


@pytest.mark.parametrize("words, most_clock_reads", [
    ("ping-pong -t udp", 4.1),
    ("ping-pong -t tcp --verify --size 3000", 4.1),
    ("queue-flood -t shm --size 50", 2.1),
    ("watermark -t shm --subscribers 2", 6.5),
    ("size-sweep -t udp --size 64 --rate 100k --receive spin", None),
    ("size-sweep -t tcp --size 64 --rate 100k --receive poll:1ms", None),
])
def test_the_timed_loops_allocate_nothing(mwbench, words, most_clock_reads):
    short, long = calls(mwbench, words, 1000), calls(mwbench, words, 1000 + EXTRA)
    # Reading /proc before and after takes a few more or fewer, as its numbers grow longer.
    assert short[0] > 0 and abs(long[0] - short[0]) < 100
    assert 2 <= round((long[1] - short[1]) / EXTRA, 1) <= (most_clock_reads or float("inf"))
