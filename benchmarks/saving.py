"""From the end of a trial to its summary and CSV on disk, by mwbench and by pandas."""

import glob
import json
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from machine import BUILD


@dataclass(frozen=True)
class Saving:
    seconds: float
    heap_bytes: int
    pandas_seconds: float


def heap_of(pid: int) -> int:
    found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def holds_idle_states(pid: int) -> bool:
    """mwbench does so exactly while its workers measure."""
    try:
        return any(os.readlink(link) == "/dev/cpu_dma_latency" for link in glob.glob(f"/proc/{pid}/fd/*"))
    except OSError:
        return False


def pandas_seconds(samples: Path) -> float:
    """It starts from the raw times, already in memory and already joined."""
    import pandas  # type: ignore
    frame = pandas.read_csv(samples, usecols=["seq", "due_ns", "sent_ns", "received_ns", "publish_call_ns"])
    with samples.open() as lines:
        columns = lines.readline().strip().split(",")
    began = time.monotonic()
    frame = frame.assign(
        pair=0, publisher=0, subscriber=0, size=50, copies=1, corrupt=0, arrival_index=frame.seq,
        returned_ns="", rtt_ns="", receive_call_ns="", latency_ns=frame.received_ns - frame.due_ns,
        in_flight=frame.seq + 1 - frame.received_ns.searchsorted(frame.sent_ns, side="right"))
    summary = []
    for series in frame.latency_ns, frame.received_ns - frame.sent_ns, frame.sent_ns - frame.due_ns:
        summary.append([*series.quantile([0, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999, 0.9999, 1], interpolation="higher"),
                        series.mean(), series.std(), series.diff().abs().mean(), (series - series.mean()).abs().mean()])
    samples.with_name("pandas.json").write_text(json.dumps(summary))
    frame.to_csv(samples.with_name("pandas.csv"), columns=columns, index=False)
    return time.monotonic() - began


def measure_saving(count: int) -> Saving:
    """mwbench's time runs from the last moment at which it was seen measuring, and includes the report."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(BUILD / "mwbench"), "run", "queue-flood", "-t", "shm", "--size", "50", "--count", str(count),
                   "--priority", "none", "--strict", "--out", folder]
        ended = 0.0
        heap = 0
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None:
                heap = max(heap, heap_of(run.pid))
                ended = time.monotonic() if holds_idle_states(run.pid) else ended
                time.sleep(0.01)
        seconds = time.monotonic() - ended
        (trial,) = json.loads(Path(folder, "summary.json").read_text())["trials"]
        return Saving(seconds, heap, pandas_seconds(Path(folder, trial["samples"])))
