"""Workers and brokers behind launchers that stay on this machine: clocks, secrets and refusals."""

import os
import shlex
import signal
import time

import pytest

from faults import interrupt, measure_a_while, pause_subscriber
from harness import BUILD, EXECUTABLE, codes, proc_text, signal_all, wait_until

pytestmark = pytest.mark.idle_machine

UNSHARE = "unshare --map-root-user" if os.geteuid() else "unshare"
PACED = ["size-sweep", "--size", 64, "--rate", 500, "--count", 200, "--warmup", 10]
LONG = ["size-sweep", "--size", 64, "--rate", 500, "--duration", "60s", "--timeout", "2s", "-t", "tcp"]


def shifted(seconds):
    return f"{UNSHARE} --time --fork --monotonic {seconds}"


def test_workers_that_share_a_clock_get_no_correction(mwbench):
    trial = mwbench.run(*PACED, "-t", "tcp", "--launch", "subscriber=env", "--launch", "publisher=nice -n 0").trial
    assert trial["messages"]["received"] == 200 and trial["clock_error_ns"] is None
    assert [(host["roles"], host["clock"]) for host in trial["hosts"]] == [
        (["publisher"], None), (["subscriber"], None)]
    assert all(host["environment"]["kernel"] == os.uname().release for host in trial["hosts"])
    assert all(process["cpu_s"] > 0 for process in trial["processes"])


@pytest.mark.parametrize("role", ["subscriber", "publisher"])
def test_a_clock_shifted_by_1000_s_is_corrected_within_the_bound(mwbench, role):
    run = mwbench.run(*PACED, "--pattern", "echo", "-t", "tcp", "--launch", f"{role}={shifted(1000)}", realtime=True)
    clock = run.trial["hosts"][1]["clock"]
    bound = run.trial["clock_error_ns"]
    assert abs(clock["offset_ns"] - 1000 * 10**9) <= clock["error_ns"] == bound
    for row in run.samples():
        assert row["sent_ns"] - bound <= row["received_ns"] <= row["returned_ns"] + bound


def test_two_launchers_with_one_shifted_clock_need_no_bound(mwbench):
    run = mwbench.run(*PACED, "-t", "tcp", "--launch", f"publisher={shifted(1000)}",
                      "--launch", f"subscriber=env {shifted(1000)}")
    assert run.trial["clock_error_ns"] is None
    assert 0 < run.trial["transit_ns"]["min"] < 10**9


def test_a_drift_of_50_ppm_is_corrected(mwbench):
    drifting = (f"env LD_PRELOAD={shlex.quote(str(BUILD / 'libdrifting_clock.so'))} DRIFT_PPM=50 "
                f"DRIFT_SINCE_NS={time.monotonic_ns() - 20 * 10**9}")
    run = mwbench.run("ping-pong", "--rate", 100, "--duration", "5s", "--warmup", 0, "-t", "udp",
                      "--launch", f"subscriber={drifting}", realtime=True)
    bound = run.trial["clock_error_ns"]
    assert run.trial["hosts"][1]["clock"]["drift_ppm"] == pytest.approx(50, abs=2 * bound / 5000)
    # Uncorrected, the last messages would arrive 250 µs late, long after their replies.
    for row in run.samples():
        assert row["sent_ns"] - bound <= row["received_ns"] <= row["returned_ns"] + bound


@pytest.fixture
def delay(tmp_path):
    """The start of a launcher whose orders take 20 ms."""
    file = tmp_path / "slow.py"
    file.write_text("import os, time\nwhile data := os.read(0, 65536):\n    time.sleep(0.02)\n    os.write(1, data)\n")
    return f"/usr/bin/python3 {shlex.quote(str(file))} |"


def test_slow_news_is_no_backlog_and_no_late_start(mwbench, delay):
    run = mwbench.run("size-sweep", "--size", "64KiB", "--rate", 500, "--count", 200, "--warmup", 0,
                      "--max-backlog", "640KiB", "--publishers", 3, "-t", "tcp",
                      *(f"--launch=publisher={delay} env N={number}" for number in range(3)),
                      "--launch", f"subscriber={delay} env", realtime=True)
    assert "backlog_limit" not in codes(run.trial) and run.trial["messages"]["received"] == 600
    assert all(row["due_ns"] < 2_000_000 for row in run.samples() if row["seq"] == 0)


def test_a_real_backlog_on_another_host_stops_the_sending(mwbench):
    run = measure_a_while(mwbench.start(*LONG, "--max-backlog", 6400, "--launch", "subscriber=env"))
    assert "backlog_limit" in codes(pause_subscriber(run, 1).wait().trial)


@pytest.mark.parametrize("count, accounted", [(2, False), (300, True)])
def test_a_step_of_a_ramp_has_cpu_times_only_if_it_outlasts_the_news(mwbench, count, accounted):
    run = mwbench.run("size-sweep", "--size", "64,128,256", "--ramp", "--rate", 1000, "--count", count, "--warmup", 0,
                      "-t", "tcp", "--launch", "subscriber=env")
    assert [process["cpu_s"] is not None for trial in run.trials for process in trial["processes"]] == 6 * [accounted]


def test_no_step_of_a_ramp_is_ok_without_a_hosts_samples(mwbench):
    run = mwbench.start("ping-pong", "--size", "8..4KiB", "--ramp", "--rate", 200, "--count", 20, "--warmup", 0,
                        "-t", "tcp", "--launch", "subscriber=env")
    os.kill(host_process(measure_a_while(run)), signal.SIGKILL)
    assert {trial["status"] for trial in run.wait(3).trials} == {"failed"}


def test_a_bound_too_wide_is_said_and_leaves_a_budget_unjudged(mwbench, delay):
    run = mwbench.run(*PACED, "-t", "tcp", "--budget", "p50<1us", "--launch", f"subscriber={delay} {shifted(1000)}",
                      expect=4)
    assert run.trial["clock_error_ns"] >= 10_000_000 and "clock_uncertain" in codes(run.trial)
    assert "over a tenth of their median" in " ".join(run.stdout.split())


def test_repeated_launchers_spread_a_role(mwbench):
    run = mwbench.run("sensor-fan-in", "--publishers", 3, "--subscribers", 2, "--count", 40, "--warmup", 5, "-t", "tcp",
                      "--launch", f"publisher={shifted(10)}", "--launch", f"publisher={shifted(20)}",
                      "--launch", "subscriber=env", "--launch", f"subscriber={shifted(30)}")
    assert [process["host"] for process in run.trial["processes"]] == [0, 1, 0, 2, 3]
    assert run.trial["messages"]["received"] == 240
    assert all(-run.trial["clock_error_ns"] <= row["latency_ns"] < 10**9 and row["due_ns"] < 10**9
               for row in run.samples())


def test_a_long_flood_behind_a_launcher_keeps_every_sample(mwbench):
    trial = mwbench.run("queue-flood", "--size", 8, "--duration", "500ms", "--max-backlog", "1MiB", "--format", "none",
                        "-t", "shm", "--launch", "subscriber=env", "--launch", "publisher=nice -n 0").trial
    assert trial["status"] == "ok" and trial["latency_ns"]["count"] == trial["messages"]["sent"] > 0


def test_secrets_travel_over_the_channel_and_are_never_written(mwbench, mosquitto):
    run = mwbench.start("ping-pong", "--duration", "1s", "-t", f"mqtt,url={mosquitto.url},user=ann,password_env=WORD",
                        "--launch", "subscriber=env -u WORD TOKEN=launchersecret", env={"WORD": "brokersecret"})
    run.wait_for_measuring()
    assert not any("brokersecret" in proc_text(pid, "cmdline") for pid in run.processes())
    assert run.wait().trial["status"] == "ok"
    written = run.stdout + run.stderr + "".join(file.read_text() for file in run.out.rglob("*") if file.is_file())
    assert "launchersecret" not in written and "brokersecret" not in written


@pytest.mark.parametrize("words, cause", [
    (["--launch", "subscriber=no-such-launcher"], "no-such-launcher: not found"),
    (["--launch", "subscriber=env", "--remote-executable", "/no/mwbench"], "/no/mwbench"),
    (["--launch", "subscriber=env", "--remote-executable", "/a b/mwbench"], "could misread the path"),
    (["--launch", "subscriber=echo Welcome to the robot, have a nice day; env"], "a login script prints"),
    (["--launch", "subscriber=printf 'mwbench 0001 0000000001\\n0'; :"], "does not speak version"),
    (["--launch", "subscriber=exec </dev/null; env"], "must pass standard input on"),
    (["--launch", "subscriber=exec >&-; sleep 0.3; echo no route >&2; :"], "no route"),
    (["--launch", f"subscriber={UNSHARE} --net"], "add --address publisher=IP"),
    (["--launch", f"subscriber={UNSHARE} --net", "-t", "mqtt"], "add --address broker=IP")])
def test_a_launcher_that_cannot_work_is_refused_before_anything_runs(mwbench, words, cause):
    run = mwbench.run("ping-pong", *words, expect=2)
    assert cause in run.stderr and not run.out.exists()


@pytest.mark.parametrize("launch, host", [
    ([], "this host"), (["--launch", "broker=env"], "the host of --launch broker")])
def test_an_address_that_its_host_lacks_is_refused(mwbench, launch, host):
    only_loopback = [*UNSHARE.split(), "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    run = mwbench.run("ping-pong", "-t", "mqtt", "--address", "broker=192.0.2.1", *launch, prefix=only_loopback,
                      expect=2)
    assert f"192.0.2.1 is not an address of {host}" in run.stderr and not run.out.exists()


def test_resume_refuses_other_hosts(mwbench):
    def on(name):
        return ["--launch", f"""subscriber={UNSHARE} --uts sh -c 'hostname {name} && exec "$@"' -"""]

    words = ["ping-pong", "--count", 10, "-t", "tcp"]
    run = mwbench.run(*words, *on("robot"))
    trials = run.trials
    assert 'is now "rover' in mwbench.run(*words, *on("rover"), "--resume", out=run.out, expect=2).stderr
    assert "another plan" in mwbench.run(*words, "--resume", out=run.out, expect=2).stderr
    assert mwbench.run(*words, *on("robot"), "--resume", out=run.out).trials == trials


def test_a_host_needs_its_tmpdir_only_for_a_broker_or_a_long_run(mwbench):
    without = "env TMPDIR=$TMPDIR/absent"
    run = mwbench.run("ping-pong", "--count", 10, "-t", "tcp,mqtt", "--launch", f"subscriber={without}",
                      "--launch", f"broker={without}", expect=3)
    trials = {trial["transport"]: trial for trial in run.trials}
    assert trials["tcp"]["status"] == "ok"
    assert f"TMPDIR, {run.temp}/absent" in trials["mqtt"]["notices"][0]["message"]


def test_a_launched_brokers_log_is_saved_once(mwbench):
    run = mwbench.run("ping-pong", "--count", 10, "--repeat", 2, "-t", "nats,tcp", "--launch", "broker=env")
    assert "".join(file.read_text() for file in (run.out / "logs").iterdir()).count("Starting nats-server") == 1


def host_process(run):
    (pid,) = [pid for pid in run.processes() if proc_text(pid, "cmdline") == f"{EXECUTABLE}\0host\0"]
    return pid


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_host_that_vanishes_fails_the_trial_and_is_reached_again(mwbench, signal_number):
    after = mwbench.scenario("after.json", pattern="echo", size=8, count=10, warmup=0)
    victim = mwbench.scenario(pattern="echo", size=64, rate=500, duration="60s")
    run = measure_a_while(mwbench.start(victim, after, "--timeout", "2s", "-t", "mqtt",
                                        "--launch", "subscriber=env", "--launch", "broker=env"))
    os.kill(host_process(run), signal_number)
    wait_until(lambda: run.trials, 2 + 5)
    failed, later = run.wait(3).trials
    assert (failed["status"], later["status"]) == ("failed", "ok")
    assert "host_lost" in codes(failed) and failed["rtt_ns"]["count"] > 0


def test_a_host_that_vanishes_fails_no_trial_that_does_without_it(mwbench):
    after = mwbench.scenario(pattern="echo", size=8, count=10, warmup=0)
    first = mwbench.scenario("first.json", pattern="echo", size=64, rate=500, duration="60s", warmup=0)
    run = mwbench.start(first, after, "-t", "tcp", "--launch", "broker=env").wait_for_measuring()
    signal_all([host_process(run), run.workers()[0]], signal.SIGKILL)
    assert [trial["status"] for trial in run.wait(3).trials] == ["failed", "ok"]


def test_an_interrupt_does_not_wait_for_a_launcher_that_hangs(mwbench):
    run = mwbench.start(*LONG, "--repeat", 2, "--launch", "subscriber=mkdir once || exec sleep 60; env")
    os.kill(host_process(run.wait_for_measuring()), signal.SIGKILL)
    wait_until(lambda: any(proc_text(pid, "comm") == "sleep\n" for pid in run.processes()))
    run.process.send_signal(signal.SIGINT)
    assert [trial["status"] for trial in run.wait(130, timeout=10).trials] == ["failed", "interrupted"]


def test_a_worker_that_dies_on_another_host_is_named_and_its_samples_kept(mwbench):
    run = measure_a_while(mwbench.start(*LONG, "--launch", "subscriber=env"))
    os.kill(run.workers()[1], signal.SIGKILL)
    trial = run.wait(3).trial
    assert f"subscriber 0 on {os.uname().nodename} was killed" in trial["notices"][0]["message"]
    assert trial["messages"]["received"] > 0


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_reaches_every_host(mwbench, signal_number):
    run = measure_a_while(mwbench.start(*LONG, "--launch", "publisher=env", "--launch", "subscriber=nice -n 0"))
    for trial in interrupt(run, signal_number):
        assert trial["messages"]["received"] == trial["messages"]["sent"] > 0
