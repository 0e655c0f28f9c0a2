"""Each fault once, and the broker's on each brokered adapter. scripts/soak tries the rest."""

import os
import resource
import signal

import pytest

from faults import (BROKERED, WITH_A_DAEMON, interrupt, measure_a_while, pause_subscriber, restart_broker,
                    start_victim, strike)
from harness import MIDDLEWARES, PrivateBroker, codes, proc_text, signal_all, wait_until


def assert_keeps_its_samples(run, trial):
    assert trial["messages"]["received"] > 100 and trial["messages"]["unsent"] > 0
    assert len(run.samples(trial)) == trial["messages"]["expected"]


@pytest.mark.parametrize("transport, fault", [
    *((transport, fault) for transport in WITH_A_DAEMON for fault in ["broker killed", "broker frozen"]),
    ("tcp", "publisher killed"), ("fastdds,path=shm", "publisher hung"),
    ("fastdds,path=data-sharing", "subscriber crashed"), ("udp", "subscriber hung"),
    ("zeromq", "subscriber crashed"), *([("zenoh", "subscriber crashed")] if "zenoh" in MIDDLEWARES else [])])
def test_a_fault_fails_its_trial_and_no_other(mwbench, transport, fault):
    run = measure_a_while(start_victim(mwbench, transport))
    failed = strike(run, fault)
    assert_keeps_its_samples(run, failed)
    assert fault != "subscriber crashed" or "subscriber 0 was killed by signal 6" in run.stdout


# RabbitMQ is slow to start, so its two clients share one.
@pytest.mark.parametrize("transports", [
    ["proton", "rabbitmq"], *([name] for name in BROKERED if name not in ("proton", "rabbitmq"))], ids="+".join)
def test_a_broker_that_restarts_fails_its_trial_and_no_other(mwbench, transports):
    for run, failed in restart_broker(mwbench, transports):
        assert_keeps_its_samples(run, failed)


def test_a_users_broker_that_goes_away_fails_the_trial(mwbench):
    with PrivateBroker("mqtt") as broker:
        run = measure_a_while(start_victim(mwbench, f"mqtt,url={broker.url}"))
    lost, refused = run.wait(3, timeout=15).trials
    assert lost["status"] == refused["status"] == "failed"
    assert_keeps_its_samples(run, lost)
    assert "refused" in refused["notices"][0]["message"] and refused["latency_ns"] is None


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_what_was_measured(mwbench, signal_number):
    run = measure_a_while(start_victim(mwbench, "mqtt", "echo"))
    (trial,) = interrupt(run, signal_number)
    assert_keeps_its_samples(run, trial)
    assert trial["messages"]["lost"] == 0 and "--resume" in run.stdout


def test_a_signal_while_a_broker_starts_leaves_nothing(mwbench):
    run = start_victim(mwbench, "rabbitmq")
    wait_until(lambda: len(run.broker_processes()) > 1)
    assert interrupt(run, signal.SIGINT)[0]["messages"]["sent"] == 0


@pytest.mark.parametrize("transport", ["rabbitmq", "fastdds,path=shm"])
def test_nothing_outlives_a_killed_runner_and_the_next_run_removes_only_its_files(mwbench, transport):
    assert interrupt(measure_a_while(start_victim(mwbench, transport)), signal.SIGKILL) == []
    foreign = f"/dev/shm/fastrtps_{os.getpid():016x}"
    open(foreign, "x").close()
    try:
        mwbench.run("ping-pong", "--count", 1, "-t", "tcp")
    finally:
        os.remove(foreign)


def test_no_broker_outlives_all_that_is_named_mwbench(mwbench):
    run = measure_a_while(start_victim(mwbench, "mqtt"))
    signal_all([pid for pid in [*run.processes(), run.process.pid] if "mwbench" in proc_text(pid, "comm")],
               signal.SIGKILL)
    interrupt(run, signal.SIGKILL)
    assert not run.broker_processes()


def test_a_death_is_named_although_the_caller_ignores_sigchld(mwbench):
    run = mwbench.start("ping-pong", "--rate", 100, "--duration", "60s", "--warmup", 0, "-t", "tcp",
                        prefix=["env", "--ignore-signal=CHLD"])
    os.kill(run.wait_for_measuring().workers()[1], signal.SIGKILL)
    assert "worker_died" in codes(run.wait(3).trial)


def test_a_closed_output_pipe_loses_no_result(mwbench):
    reader, writer = os.pipe()
    os.close(reader)
    run = mwbench.run("ping-pong", "-t", "shm,tcp", "--count", 100, stdout=writer, stderr=writer, expect=141)
    assert [trial["status"] for trial in run.trials] == ["ok", "ok"]


def test_a_disk_that_fills_keeps_finished_trials_and_says_so(mwbench, tmp_path):
    (tmp_path / "small").mkdir()
    on_small_disk = 'mount -t tmpfs -o size=3m none small && { "$@"; status=$?; cp -r small/out kept; exit $status; }'
    short = mwbench.scenario("short.json", pattern="echo", size=8, count=10)
    run = mwbench.run(short, mwbench.scenario("long.json", pattern="one-way", size=8, duration="50ms"), "-t", "shm",
                      out=tmp_path / "small" / "out", expect=3,
                      prefix=["unshare", "--map-root-user", "--mount", "sh", "-c", on_small_disk, "-"])
    run.out = tmp_path / "kept"
    assert "No space left" in run.stdout + run.stderr
    assert len(run.samples(run.trials[0])) == 10 and not list(run.out.rglob("*.part"))


def test_too_few_file_descriptors_are_refused_beforehand(mwbench):
    run = mwbench.run("subscriber-scaling", "-t", "tcp", expect=2,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40)))
    assert "ulimit -n" in run.stderr


def test_a_slow_subscriber_under_an_endless_flood_stops_the_sender(mwbench):
    run = mwbench.start("queue-flood", "--size", "256KiB", "--duration", "1h", "--max-backlog", "32MiB", "-t", "mqtt")
    trial = pause_subscriber(run, 1).wait().trial
    assert trial["status"] == "overloaded" and "backlog_limit" in codes(trial) and trial["messages"]["lost"] == 0
    assert all(process["max_rss_bytes"] < 200 << 20 for process in trial["processes"])


def test_resume_runs_only_what_is_left_and_only_of_the_same_plan(mwbench):
    words = ["size-sweep", "--size", "8,16,32", "--rate", 100, "--count", 60, "--warmup", 0, "-t", "tcp"]
    run = mwbench.start(*words)
    wait_until(lambda: (run.out / "summary.json").exists() and run.trials)
    run.wait_for_measuring().process.send_signal(signal.SIGINT)
    finished, partial = run.wait(130).trials
    assert partial["status"] == "interrupted"
    assert "another plan" in mwbench.run(*words, "--count", 61, "--resume", out=run.out, expect=2).stderr
    assert run.trials == [finished, partial]

    trials = mwbench.run(*words, "--resume", out=run.out).trials
    assert trials[0] == finished
    assert [(trial["settings"]["size"], len(run.samples(trial))) for trial in trials] == [(8, 60), (16, 60), (32, 60)]
    assert len(list((run.out / "samples").iterdir())) == 3

    summary = run.out / "summary.json"
    summary.write_text(summary.read_text().replace(os.uname().release, "2.6.0"))
    assert "kernel" in mwbench.run(*words, "--resume", out=run.out, expect=2).stderr
