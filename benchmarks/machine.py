"""Starts mwbench and other programs under stated conditions, and ends them again."""

import contextlib
import json
import os
import socket
import struct
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("MWBENCH_BUILD", ROOT / "build"))
CORES = sorted(os.sched_getaffinity(0))[-2:]

Words = Sequence[object]
Trial = dict[str, Any]


@dataclass(frozen=True)
class Conditions:
    realtime: bool
    pinned: bool
    idle_held: bool

    def flags(self) -> list[str]:
        return ["--priority", "99" if self.realtime else "none", "--cpu-idle", "hold" if self.idle_held else "allow",
                "--cpus", ",".join(map(str, CORES)) if self.pinned else "none", "--strict"]

    def prefix(self, side: int) -> list[str]:
        """For the sending side, 0, or the answering side, 1. The kernel kills a runaway after a minute of CPU."""
        return ["prlimit", "--cpu=60", *(["taskset", "-c", str(CORES[side])] if self.pinned else []),
                *(["chrt", "--fifo", "99"] if self.realtime else [])]

    @contextlib.contextmanager
    def in_force(self) -> Iterator[None]:
        with open("/dev/cpu_dma_latency" if self.idle_held else os.devnull, "wb", buffering=0) as device:
            device.write(struct.pack("i", 0))
            yield


MWBENCH_DEFAULTS = Conditions(realtime=True, pinned=True, idle_held=True)
PEER_DEFAULTS = Conditions(realtime=False, pinned=False, idle_held=False)
ORDINARY = Conditions(realtime=False, pinned=False, idle_held=True)
PINNED = Conditions(realtime=False, pinned=True, idle_held=True)


def output_of(command: Words, timeout: float = 600, **options: Any) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=timeout, **options)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return str(done.stdout)


@contextlib.contextmanager
def running(command: Words, ready: str = "", **options: Any) -> Iterator["subprocess.Popen[str]"]:
    """Yields once the program has printed `ready`, and kills it afterwards."""
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            if ready and not any(ready in line for line in process.stdout or ()):
                raise RuntimeError(f"{' '.join(map(str, command))} ended before it was ready")
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def private_broker(transport: str, realtime: bool = False) -> Iterator[str]:
    """Yields its URL. Both sides of a comparison use the same one."""
    command = [*(["chrt", "--fifo", "99"] if realtime else []), str(BUILD / "private-broker"), transport]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as keeper:
        assert keeper.stdout
        yield keeper.stdout.readline().strip()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def trials(*words: object, conditions: Conditions | None = MWBENCH_DEFAULTS) -> list[Trial]:
    """Every sample is recorded and analysed, but not written. `None` leaves the conditions to the scenario."""
    with tempfile.TemporaryDirectory() as out:
        text = output_of([BUILD / "mwbench", "run", *(conditions.flags() if conditions else []), "--format", "none",
                          *words, "--json", "--out", out], timeout=86400)
    found: list[Trial] = json.loads(text)["trials"]
    return found


def trial(*words: object, conditions: Conditions = MWBENCH_DEFAULTS) -> Trial:
    (only,) = trials(*words, conditions=conditions)
    if only["status"] != "ok" or only["messages"]["lost"]:
        raise RuntimeError(f"{words}: {only['status']}, {only['messages']}, {only['notices']}")
    return only
