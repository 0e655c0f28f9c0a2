"""Drives the built executable as a user's script would."""

import contextlib
import csv
import json
import os
import signal
import socket
import subprocess
import time
import uuid
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MWBENCH_BUILD", ROOT / "build"))
EXECUTABLE = BUILD / "mwbench"

MIDDLEWARES = ["fastdds", "cyclonedds", "mqtt", "rabbitmq", "proton", "jms", "zeromq", "nats", "iceoryx"]
# The one library that a build may lack.
if "adapters/zenoh/" in (BUILD / "compile_commands.json").read_text():
    MIDDLEWARES.append("zenoh")
BASELINES = ["tcp", "udp", "shm"]
# For tests that are not about scheduling, so that they need no privilege and no idle machine.
ORDINARY = ["--priority", "none", "--cpus", "none", "--cpu-idle", "allow"]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.02)
    return value


def proc_text(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes().decode(errors="replace")
    except OSError:
        return ""


def all_pids():
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def signal_all(pids, signal_number):
    """The end of one may end the others before their turn, so a process that is gone is no error."""
    assert pids
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal_number)


def is_worker(pid):
    return proc_text(pid, "cmdline").endswith("\0worker\0")


def is_measuring(worker):
    """Whether a publisher has set the start of measuring on this worker's board."""
    try:
        with open(f"/proc/{worker}/fd/3", "rb") as board:
            return any(board.read(24)[16:])
    except OSError:
        return False


class Run:
    """One invocation. `wait` fills in returncode, stdout and stderr."""

    def __init__(self, command, out, temp, **options):
        self.out = out
        self.temp = temp
        self.process = subprocess.Popen(
            command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "errors": "replace", **options})

    def wait(self, expect=0, timeout=240):
        """`expect=None` accepts any exit status."""
        self.stdout, self.stderr = self.process.communicate(timeout=timeout)
        self.returncode = self.process.returncode
        assert expect in (None, self.returncode), f"exit {self.returncode}\n{self.stdout}\n{self.stderr}"
        return self

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    @property
    def trials(self):
        return self.summary["trials"]

    @property
    def trial(self):
        (only,) = self.trials
        return only

    def samples(self, trial=None):
        """Rows as dictionaries of integers, with None for an empty cell."""
        file = self.out / (trial or self.trial)["samples"]
        if file.suffix == ".json":
            return json.loads(file.read_text())
        with file.open() as lines:
            return [{name: int(cell) if cell else None for name, cell in row.items()}
                    for row in csv.DictReader(lines)]

    def processes(self):
        """All that this run started, orphans too: they inherit its TMPDIR or a folder below it."""
        return [pid for pid in all_pids()
                if pid != self.process.pid and f"TMPDIR={self.temp}" in proc_text(pid, "environ")]

    def workers(self):
        """In the order of starting: each pair's publisher, then its subscribers."""
        # Process ids wrap around several times in a run of the tests.
        return sorted(filter(is_worker, self.processes()), key=lambda pid: (pid < self.process.pid, pid))

    def broker_processes(self):
        return [pid for pid in self.processes() if proc_text(pid, "comm") not in ("mwbench\n", "broker-keeper\n")]

    def wait_for_measuring(self):
        def started():
            assert self.process.poll() is None, self.process.communicate()
            return any(map(is_measuring, self.workers()[:1]))
        wait_until(started, 120)
        return self


def codes(trial):
    return {notice["code"] for notice in trial["notices"]}


class Mwbench:
    def __init__(self, folder):
        self.folder = folder
        self.runs = []
        self.shared_memory_before = set(os.listdir("/dev/shm"))

    def launch(self, *words, out=None, prefix=(), env=None, **options):
        """Starts `mwbench WORDS` and does not wait."""
        temp = self.folder / f"temp-{uuid.uuid4().hex[:6]}"
        temp.mkdir()
        temp.chmod(0o777)
        run = Run([*map(str, prefix), str(EXECUTABLE), *map(str, words)], out, temp, cwd=self.folder,
                  env={**os.environ, "TMPDIR": str(temp), **(env or {})}, **options)
        self.runs.append(run)
        return run

    def __call__(self, *words, expect=0, **options):
        return self.launch(*words, **options).wait(expect)

    def start(self, *words, realtime=False, out=None, command="run", **options):
        """Starts `mwbench run WORDS` with a fresh result folder, at ordinary priority unless `realtime`."""
        out = out or self.folder / f"out-{len(self.runs)}"
        return self.launch(command, *([] if realtime else ORDINARY), *words, "--out", out, out=out, **options)

    def run(self, *words, expect=0, **options):
        return self.start(*words, **options).wait(expect)

    def scenario(self, name="scenario.json", /, **keys):
        file = self.folder / name
        file.write_text(json.dumps(keys))
        return file

    def check_nothing_is_left(self):
        for run in self.runs:
            if run.process.poll() is None:
                run.process.kill()
                run.wait(None)
            wait_until(lambda: not run.processes() and not os.listdir(run.temp), 5)
        assert set(os.listdir("/dev/shm")) <= self.shared_memory_before


class PrivateBroker:
    """A transport's private broker, started by the test, for `url=`."""

    def __init__(self, transport):
        self.process = subprocess.Popen([BUILD / "private-broker", transport], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().strip()
        self.pids = [int(word) for word in self.process.stdout.readline().split()]
        self.port = urlsplit(self.url).port
        self.successors = []

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def restart(self):
        """Kills it, and starts the same programs with the same configuration, and so on the same port."""
        children = map(int, proc_text(self.process.pid, f"task/{self.process.pid}/children").split())
        keepers = {pid: [proc_text(pid, name).split("\0")[:-1] for name in ("cmdline", "environ")] for pid in children}
        folder = Path(f"/proc/{min(keepers)}/cwd").resolve()
        files = {file: (file.read_bytes(), file.stat().st_mode) for file in folder.iterdir() if file.is_file()}
        signal_all(self.pids, signal.SIGKILL)
        self.process.communicate(timeout=20)

        folder.mkdir(0o700)
        for file, (content, mode) in files.items():
            file.write_bytes(content)
            file.chmod(mode)
        self.successors = [
            subprocess.Popen(command, env=dict(entry.split("=", 1) for entry in environment), stdin=subprocess.PIPE)
            for command, environment in keepers.values()]
        wait_until(self._listens)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.successors or [self.process]:
            process.communicate(timeout=20)
