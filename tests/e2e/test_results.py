"""The result folder, read as users' scripts read it."""

import csv
import json
import shutil
import statistics
from collections import defaultdict

import pytest

from harness import ROOT

HEADER = ("pair,publisher,subscriber,seq,size,due_ns,sent_ns,received_ns,returned_ns,latency_ns,rtt_ns,"
          "publish_call_ns,receive_call_ns,in_flight,copies,corrupt,arrival_index")
PERCENTILES = dict(p25=2500, p50=5000, p75=7500, p90=9000, p99=9900, p99_9=9990, p99_99=9999)


def recompute(rows, end, start):
    paths = defaultdict(list)
    for row in rows:
        if row[end] is not None:
            paths[row["pair"], row["subscriber"]].append(row[end] - row[start])
    values = sorted(value for path in paths.values() for value in path)
    mean = statistics.fmean(values)
    return pytest.approx(dict(
        count=len(values), min=values[0], max=values[-1], mean=mean, stddev=statistics.pstdev(values),
        mean_deviation=statistics.fmean(abs(value - mean) for value in values),
        jitter=statistics.fmean(abs(b - a) for path in paths.values() for a, b in zip(path, path[1:])),
        **{name: values[-(-share * len(values) // 10000) - 1] for name, share in PERCENTILES.items()}), rel=1e-9)


@pytest.mark.parametrize("flags", [
    "multi-pair -t tcp --size 64,9001 --pairs 2 --subscribers 2 --rate 2000 --count 333 --ramp --format json",
    "queue-flood -t udp,receive_buffer=4KiB --size 1000 --count 20000 --receive poll:1ms",
    "watermark -t shm --count 4321",
])
def test_the_summary_can_be_recomputed_from_the_samples(mwbench, flags):
    run = mwbench.run(*flags.split())
    for trial in run.trials:
        rows = run.samples(trial)
        echo = trial["settings"]["pattern"] == "echo"
        assert ",".join(rows[0]) == HEADER
        keys = [(row["pair"], row["subscriber"], row["seq"]) for row in rows]
        assert keys == sorted(set(keys))
        assert min(row["due_ns"] for row in rows) >= 0
        counts = trial["messages"]
        assert counts["expected"] == len(rows) == counts["sent"] * trial["settings"]["subscribers"]
        assert counts["lost"] == sum(row["returned_ns" if echo else "received_ns"] is None for row in rows)
        assert trial["latency_ns"] == recompute(rows, "received_ns", "due_ns")
        assert trial["transit_ns"] == recompute(rows, "received_ns", "sent_ns")
        assert trial["send_lag_ns"] == recompute([r for r in rows if r["subscriber"] == 0], "sent_ns", "due_ns")
        assert trial["rtt_ns"] == (recompute(rows, "returned_ns", "due_ns") if echo else None)
        for path in trial["by_path"]:
            own = [row for row in rows if (row["pair"], row["subscriber"]) == (path["pair"], path["subscriber"])]
            assert path["latency_ns"] == recompute(own, "received_ns", "due_ns")


@pytest.mark.parametrize("watermark, subscribers", [(1, 1), (1, 3), (50, 1), (7, 2)])
def test_the_watermark_bounds_what_is_in_flight(mwbench, watermark, subscribers):
    run = mwbench.run("watermark", "-t", "tcp", "--watermark", watermark, "--subscribers", subscribers,
                      "--count", 300, "--warmup", 0, "--receive", "poll:2ms")
    assert max(row["in_flight"] for row in run.samples()) == watermark


def test_a_ramp_keeps_one_schedule_and_one_set_of_processes(mwbench):
    run = mwbench.run("size-sweep", "-t", "shm", "--size", "8..64", "--ramp", "--rate", 500, "--count", 50)
    assert run.stderr.count("\n") == 1
    for trial, size in zip(run.trials, [8, 16, 32, 64], strict=True):
        assert [(row["size"], row["due_ns"]) for row in run.samples(trial)] == [
            (size, seq * 2_000_000) for seq in range(50)]


def test_a_long_flood_spills_to_disk_and_keeps_every_sample(mwbench):
    trial = mwbench.run("queue-flood", "-t", "shm", "--size", 8, "--count", 10_000_001, "--format", "none").trial
    assert trial["messages"]["received"] == trial["latency_ns"]["count"] == 10_000_001
    assert trial["latency_ns"]["min"] > 0 and trial["messages"]["reordered"] == 0 and trial["samples"] is None
    assert all(0 < process["max_rss_bytes"] < 64 << 20 for process in trial["processes"])


def test_json_prints_the_summary_and_the_csv_agrees(mwbench):
    name = "=cmd(), \"ü\"/../\x1b[2J"
    file = mwbench.scenario("a b.json", name=name, pattern="echo", size=[8, "1MiB"], count=20, warmup=2)
    run = mwbench.run(file, "-t", "udp,tcp,label=@home", "--repeat", 2, "--json")
    assert json.loads(run.stdout) == run.summary and run.summary["format"] == 1
    assert "\x1b" not in run.stderr + mwbench.run(file, "-t", "tcp").stdout
    with (run.out / "summary.csv").open() as lines:
        rows = list(csv.DictReader(lines))
    assert [row["status"] for row in rows].count("skipped") == 2
    for row, trial in zip(rows, run.trials, strict=True):
        assert row["scenario"] == "'" + name and row["label"] in ("udp", "'@home")
        assert row["rtt_p50_ns"] == (str(trial["rtt_ns"]["p50"]) if trial["rtt_ns"] else "")
    assert len(list((run.out / "samples").iterdir())) == 6


def test_results_are_overwritten_only_when_asked(mwbench):
    words = ["ping-pong", "-t", "shm", "--count", 10]
    first = mwbench.run(*words, "--size", "8,9")
    saved = first.summary
    assert "--overwrite" in mwbench.run(*words, out=first.out, expect=2).stderr
    assert first.summary == saved
    (first.out / "notes.txt").write_text("mine")
    assert len(mwbench.run(*words, "--overwrite", out=first.out).trials) == 1
    assert len(list((first.out / "samples").iterdir())) == 1 and (first.out / "notes.txt").exists()


def test_a_folder_of_the_users_own_is_never_cleared(mwbench, tmp_path):
    (tmp_path / "project" / "logs").mkdir(parents=True)
    mwbench.run("ping-pong", "-t", "shm", "--overwrite", out=tmp_path / "project", expect=2)
    assert (tmp_path / "project" / "logs").exists()


@pytest.mark.parametrize("budget, status, words", [
    ("p99<1s,lost=0,throughput>10", 0, "held"),
    ("p50<1ns,p99.99<1s", 1, "MISSED"),
    ("p99.99<1s", 4, "too few"),
])
def test_a_budget_sets_the_exit_status(mwbench, budget, status, words):
    run = mwbench.run("ping-pong", "-t", "shm", "--count", 500, "--budget", budget, expect=status)
    assert words in run.stdout
    assert [check["limit"] for check in run.trial["budget"]] == budget.split(",")


def test_a_winner_that_lost_messages_is_not_praised_without_that(mwbench):
    run = mwbench.run("queue-flood", "--size", 1000, "--receive", "poll:5ms", "--warmup", 0,
                      "-t", "udp,receive_buffer=8KiB,udp,receive_buffer=16KiB")
    assert "but it lost messages" in run.stdout


def test_a_stored_result_of_format_1_is_read_whole(mwbench, tmp_path):
    stored = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "stored")
    text = mwbench("report", stored).stdout
    for trial in json.loads((stored / "summary.json").read_text())["trials"]:
        assert trial["label"] in text and all(notice["code"] in text for notice in trial["notices"])
    assert (stored / "report.html").stat().st_size > 100_000


def test_a_resume_that_runs_nothing_changes_no_file(mwbench):
    words = ["ping-pong", "-t", "shm", "--count", 100, "--format", "none"]
    out = mwbench.run(*words).out

    def files():
        return {file: (file.stat().st_mtime_ns, file.read_bytes()) for file in out.iterdir() if file.is_file()}
    before = files()
    assert "another plan" in mwbench.run(*words, "--seed", 2, "--resume", out=out, expect=2).stderr
    assert "p99" in mwbench.run(*words, "--resume", out=out).stdout
    assert files() == before
    (out / "report.html").unlink()
    mwbench.run(*words, "--resume", out=out)
    assert (out / "report.html").exists()
