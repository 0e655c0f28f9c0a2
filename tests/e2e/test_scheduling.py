"""What the kernel really has in force, with and without privileges."""

import contextlib
import os
import re
import resource
import subprocess
import sys

import pytest

from harness import codes

pytestmark = pytest.mark.idle_machine

PRIVILEGED = subprocess.run(["chrt", "--fifo", "99", "true"], capture_output=True).returncode == 0
PACED = ["size-sweep", "--size", 64, "--rate", 200, "--duration", "1s"]


def threads(pid):
    return [int(name) for name in os.listdir(f"/proc/{pid}/task")]


def scheduling(thread):
    return os.sched_getscheduler(thread), os.sched_getparam(thread).sched_priority, *os.sched_getaffinity(thread)


def drop_limits():
    resource.setrlimit(resource.RLIMIT_RTPRIO, (0, 0))
    resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))


@contextlib.contextmanager
def busy_neighbour(*prefix):
    command = [*map(str, prefix), sys.executable, "-uc", "import signal; signal.alarm(60); print()\nwhile True: pass"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as hog:
        try:
            hog.stdout.readline()
            yield hog
        finally:
            hog.kill()


# Root in a user namespace of its own has no privilege over the host.
UNPRIVILEGED = dict(realtime=True, preexec_fn=drop_limits, prefix=[
    "unshare", "--map-root-user", "--mount", "sh", "-c", 'mount --bind /dev/full /dev/cpu_dma_latency; exec "$@"', "-"])


@pytest.mark.parametrize("transport", ["fastdds", "mqtt", "rabbitmq"])
def test_every_thread_of_a_worker_has_the_priority_and_its_own_core(mwbench, transport):
    run = mwbench.start(*PACED, "-t", transport, realtime=True).wait_for_measuring()
    seen = [{scheduling(thread) for thread in threads(pid)} for pid in run.workers()]
    brokers = {scheduling(pid)[:2] for pid in run.broker_processes()}
    publisher, subscriber, *broker = run.wait().trial["processes"]
    policy = (os.SCHED_FIFO, 99) if PRIVILEGED else (os.SCHED_OTHER, 0)
    assert seen == [{(*policy, *process["cpus"])} for process in (publisher, subscriber)]
    assert len(publisher["cpus"]) == len(subscriber["cpus"]) == 1 and publisher["cpus"] != subscriber["cpus"]
    assert brokers == (set() if transport == "fastdds" else {policy})
    for process in publisher, subscriber, *broker:
        assert process["priority"] == policy[1] and 0 < process["cpu_s"] < 1 and process["max_rss_bytes"] > 1 << 20


def test_without_privileges_it_runs_and_says_what_it_did_not_get(mwbench):
    run = mwbench.run("ping-pong", "--count", 100, "-t", "mqtt,fastdds", **UNPRIVILEGED)
    for trial in run.trials:
        assert {"no_priority", "idle_states_allowed", "memory_not_locked"} <= codes(trial)
        assert {process["policy"] for process in trial["processes"]} == {"other"}
    assert run.stdout.count("SCHED_FIFO 99 was refused") == 1 and "ordinary priority, pinned" in run.stdout
    assert "not permitted" in mwbench.run("ping-pong", "--strict", expect=2, **UNPRIVILEGED).stderr


def test_one_allowed_cpu_gives_right_results_and_a_notice(mwbench):
    cpu = max(os.sched_getaffinity(0))
    run = mwbench.run("ping-pong", "queue-flood", "--count", 500, "--receive", "spin", "-t", "fastdds,shm",
                      realtime=True, prefix=["taskset", "--cpu-list", cpu])
    for trial in run.trials:
        assert trial["status"] == "ok" and "oversubscribed" in codes(trial)
        assert [process["cpus"] for process in trial["processes"]] == [[cpu], [cpu]]


def test_a_trial_that_would_starve_the_host_starts_without_priority(mwbench):
    run = mwbench.start("queue-flood", "--size", "1MiB", "--duration", "20s", "-t", "shm", realtime=True,
                        prefix=["taskset", "--cpu-list", max(os.sched_getaffinity(0))]).wait_for_measuring()
    run.process.terminate()
    assert "priority_withheld" in codes(run.wait(143).trial) and run.trial["conditions"]["priority"] is None


def test_the_watchdog_ends_a_priority_that_starves_ordinary_tasks(mwbench):
    on_one_cpu = ["taskset", "--cpu-list", max(os.sched_getaffinity(0))]
    # The kernel keeps a twentieth of a CPU for ordinary tasks, which can be enough for mwbench's own.
    with busy_neighbour(*on_one_cpu):
        run = mwbench.run("ping-pong", "--size", "1MiB", "--count", "1e9", "--format", "none", "--receive", "spin",
                          "--max-time", "9s", "-t", "shm", realtime=True, prefix=on_one_cpu)
    if not PRIVILEGED:
        assert "no_priority" in codes(run.trial)
        return
    (message,) = [notice["message"] for notice in run.trial["notices"] if notice["code"] == "priority_ended"]
    assert 4 < float(re.search(r"([\d.]+) s into", message)[1]) < 8


def test_a_cpu_hog_is_named(mwbench):
    with busy_neighbour() as hog:
        trial = mwbench.run(*PACED, "-t", "udp").trial
    assert any(n["code"] == "cpu_hog" and f"process {hog.pid}" in n["message"] for n in trial["notices"])


def test_an_overflowing_socket_buffer_is_named_and_a_clean_run_names_nothing(mwbench):
    trial = mwbench.run("queue-flood", "--size", 1000, "--warmup", 0, "--receive", "poll:5ms",
                        "-t", "udp,receive_buffer=8KiB").trial
    assert "socket_buffer_overflow" in codes(trial)
    # A probe may have been dropped as well.
    assert 0 <= trial["processes"][1]["udp_drops"] - trial["messages"]["lost"] <= 3 < trial["messages"]["lost"]
    assert not codes(mwbench.run(*PACED, "-t", "udp").trial) & {"socket_buffer_overflow", "cpu_hog"}
