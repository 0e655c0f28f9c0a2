"""Half an hour at 10 kHz. scripts/soak runs it."""

import re
import time

from harness import proc_text


def test_every_sample_is_kept_with_flat_worker_memory(mwbench):
    run = mwbench.start("size-sweep", "--size", 64, "--rate", "10k", "--duration", "30min", "-t", "tcp")
    workers = run.wait_for_measuring().workers()
    resident = []
    for _ in range(29):
        time.sleep(60)
        resident.append([int(re.search(r"VmRSS:\s+(\d+)", proc_text(pid, "status"))[1]) for pid in workers])
    trial = run.wait().trial
    assert trial["status"] == "ok" and trial["messages"]["received"] == 18_000_000
    with (run.out / trial["samples"]).open("rb") as lines:
        assert sum(1 for _ in lines) == 1 + 18_000_000
    for kibibytes in zip(*resident):
        assert max(kibibytes) < 64 << 10 and max(kibibytes) - min(kibibytes) < 512
