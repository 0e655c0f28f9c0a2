"""Help, listings, and input that must be refused before anything starts."""

import json
import os
import pty
import re
import shlex

import pytest

from harness import BASELINES, MIDDLEWARES


@pytest.mark.parametrize("words, message", [
    ("run", "needs a SCENARIO"),
    ("rnu ping-pong", 'did you mean "run"'),
    ("run ping-pnog", 'did you mean "ping-pong"'),
    ("run ping-pong --subscribrs 2", 'did you mean "--subscribers"'),
    ("run ping-pong --size", "--size"),
    ("run ping-pong --size 4", "--size: must be from 8"),
    ("run ping-pong --size 1GiB", "--size: must be from 8 to 268435456"),
    ("run ping-pong --rate fast", '--rate: "fast" is not a rate'),
    ("run ping-pong --priority 100", "--priority: must be from 1 to 99"),
    ("run ping-pong --cpus 1000", "may not use CPU 1000"),
    ("run ping-pong --repeat 0", "--repeat: must be from 1"),
    ("run ping-pong --format xml", "--format"),
    ("run ping-pong -t mqt", 'did you mean "mqtt"'),
    ("run ping-pong -t mqtt,qos=3", "mqtt option qos"),
    ("run ping-pong -t mqtt,url=http://127.0.0.1:1", "url"),
    ("run ping-pong -t udp --size 2MiB", "no trial can run on udp"),
    ("run ping-pong -t shm --out /dev/null/x", "cannot write results to /dev/null/x"),
    ("run ping-pong -t shm --count 4e9 --subscribers 1000", "--format none"),
    ("run ping-pong amqp://ann:hunter2@127.0.0.1", "ann:***@"),
    ("run .", "cannot read ."),
    ("run /dev/zero", "at most 1 MiB"),
    ("list mqt", 'did you mean "mqtt"'),
])
def test_bad_input_exits_2_and_names_the_cause(mwbench, words, message):
    run = mwbench(*words.split(), expect=2)
    assert run.stderr.startswith("error: ") and message in run.stderr
    assert run.stdout == "" and not (mwbench.folder / "mwbench-results").exists()


def test_a_missing_broker_is_named_with_its_package(mwbench):
    hidden = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs none /usr/sbin && exec "$@"', "-"]
    run = mwbench.run("ping-pong", "-t", "tcp,mqtt", prefix=hidden, expect=2)
    assert "install mosquitto" in run.stderr and not run.out.exists()
    assert "install mosquitto" in mwbench("list", prefix=hidden).stdout


def test_help_has_examples_that_are_valid(mwbench):
    assert re.fullmatch(r"mwbench \d+\.\d+\.\d+\n", mwbench("--version").stdout)
    examples = re.findall(r"^  mwbench (run [a-z-]+ .*)", mwbench("run", "--help").stdout, re.MULTILINE)
    assert len(examples) >= 3
    for example in examples:
        assert "trials" in mwbench(*shlex.split(example), "--dry-run").stdout


def test_list_shows_every_scenario_and_transport(mwbench):
    names = re.findall(r"^  (\S+)", mwbench("list").stdout, re.MULTILINE)
    assert set(MIDDLEWARES + BASELINES) <= set(names) and sum(name.startswith("paper/") for name in names) == 7
    assert "qos" in mwbench("list", "mqtt").stdout
    assert re.search(r"watermark +50", mwbench("list", "watermark").stdout)


def test_a_dry_run_lists_the_trials_and_starts_nothing(mwbench):
    words = "run size-sweep --size 64..2MiB --rate 100 -t udp,mqtt --dry-run".split()
    plan = json.loads(mwbench(*words, "--json").stdout)
    assert [trial["settings"]["size"] for trial in plan["trials"][::2]] == [64 << shift for shift in range(16)]
    assert sum(trial["skipped"] is not None for trial in plan["trials"]) == 6
    assert plan["estimate"]["time_s"] == pytest.approx(26 * 1.2, rel=0.2)
    assert "32 trials" in mwbench(*words).stdout and not (mwbench.folder / "mwbench-results").exists()


def test_only_a_terminal_gets_colour_and_a_progress_bar(mwbench):
    words = ["ping-pong", "-t", "shm,tcp", "--count", 100, "--rate", 200, "--warmup", 1]
    piped = mwbench.run(*words)
    assert "\x1b" not in piped.stdout + piped.stderr and "is fastest" in piped.stdout
    screen, terminal = pty.openpty()
    mwbench.run(*words, stdout=terminal, stderr=terminal, env={"TERM": "xterm", "NO_COLOR": ""})
    shown = os.read(screen, 1 << 16).decode(errors="replace")
    assert "\x1b[32m" in shown and re.search(r"█+░* \d:\d\d left", shown)


def test_operands_may_follow_two_dashes(mwbench):
    mwbench.scenario("-odd.json", pattern="echo", size=8)
    assert "2 trials" in mwbench("run", "ping-pong", "--dry-run", "--", "-odd.json").stdout


def test_the_default_folder_is_new_each_time(mwbench):
    for _ in range(2):
        mwbench("run", "ping-pong", "-t", "shm", "--count", 1, "--priority", "none")
    assert len(list((mwbench.folder / "mwbench-results").glob("*/summary.json"))) == 2


def test_a_transport_after_a_space_is_not_taken_for_a_scenario(mwbench):
    assert "udp is a transport" in mwbench("run", "ping-pong", "-t", "tcp", "udp", expect=2).stderr


def test_list_shows_a_files_transports_without_passwords(mwbench):
    url = "tcp://127.0.0.1:1?jms.password=hunter2"
    file = mwbench.scenario(transports=[f"jms,url={url}"], transport_options={"jms": {"url": url}})
    text = mwbench("list", file).stdout
    assert text.count("jms.password=***") == 2 and "hunter2" not in text


def test_capacity_does_not_hold_a_files_count_against_its_max_time(mwbench):
    file = mwbench.scenario(pattern="one-way", size=64, count=10**6, max_time="60s")
    run = mwbench.run(file, "-t", "tcp", "--budget", "lost=0", "--min-rate", 1000, "--max-rate", 1000, "--repeat", 1,
                      command="capacity", expect=None)
    assert run.returncode in (0, 1) and run.trials[0]["settings"]["count"] == 1000
