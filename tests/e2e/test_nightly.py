"""Two builds in one run, and scripts/nightly, with real runs."""

import fcntl
import json
import os
import shutil
import subprocess

import pytest

from gate_study import write_slowed_executable
from harness import BUILD, EXECUTABLE, ORDINARY, ROOT

pytestmark = pytest.mark.idle_machine

SHORT = ["ping-pong", "--count", "20", "--warmup", "2", "--repeat", "5"]
# Far beyond the noise of a busy machine.
PLANTED_NS = 10_000_000


@pytest.fixture
def nightly(tmp_path):
    def run(*options, flags=("-t", "tcp"), expect=0):
        command = [ROOT / "scripts/nightly", "--history", "the history", "--metric", "min", "--threshold", "900%",
                   *options, "--", *SHORT, *ORDINARY, *flags]
        done = subprocess.run(command, cwd=tmp_path, env={**os.environ, "MWBENCH": str(EXECUTABLE)}, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120)
        assert done.returncode == expect, done.stdout
        return done.stdout
    return run


@pytest.fixture
def history(tmp_path):
    return tmp_path / "the history"


@pytest.fixture
def slow(tmp_path):
    write_slowed_executable(tmp_path / "slow", BUILD, PLANTED_NS)
    return f"executable={tmp_path / 'slow'}"


def test_another_executable_serves_only_its_variant(nightly, history, slow):
    nightly("--base", "old", "--new", "new", flags=["-t", f"udp,label=old,udp,label=new,{slow}"], expect=1)
    for trial in json.loads((history / "latest/summary.json").read_text())["trials"]:
        assert (trial["rtt_ns"]["min"] >= PLANTED_NS) == (trial["label"] == "new")
    assert "executable: none →" in (history / "latest/compare.md").read_text()


def test_a_library_path_serves_only_its_variant(mwbench, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libstdc++.so.6").write_text("not a library")
    run = mwbench.run(*SHORT, "--repeat", 1, "-t", "tcp,label=old,tcp,label=new,library_path=lib", expect=3)
    old, new = run.trials
    assert (old["status"], new["status"]) == ("ok", "failed")
    assert "lib/libstdc++.so.6" in new["notices"][0]["message"]


def test_an_executable_that_is_not_mwbench_fails_its_trial(mwbench):
    run = mwbench.run(*SHORT, "--repeat", 1, "-t", f"tcp,executable={shutil.which('true')}", expect=3)
    assert run.trial["status"] == "failed"


def test_a_regression_fails_every_night_until_it_is_accepted(nightly, history, slow):
    slowed = ["-t", f"tcp,{slow}"]
    assert "no baseline yet" in nightly()
    (first,) = os.listdir(history / "runs")
    nightly(flags=slowed, expect=1)
    assert {"compare.md", "compare.xml", "trend.html", "report.html"} <= set(os.listdir(history / "latest"))
    nightly("--baseline", "previous", flags=slowed)
    nightly("--keep", "1", flags=slowed, expect=1)
    assert len(os.listdir(history / "runs")) == 2 and first in os.listdir(history / "runs")
    nightly("--accept", flags=slowed)
    nightly(flags=slowed)


def test_a_broken_night_is_kept_but_not_pinned(nightly, history):
    nightly(flags=["-t", f"tcp,executable={shutil.which('true')}", "--repeat", "1"], expect=3)
    assert len(os.listdir(history / "runs")) == 1 and not (history / "pinned").exists()


def test_a_missed_budget_fails_the_night(nightly):
    nightly(flags=["-t", "tcp", "--repeat", "1", "--budget", "min<1ns"], expect=1)


def test_bad_input_leaves_no_history(nightly, history):
    assert "unknown option" in nightly("--histroy", expect=2)
    assert "--keep must be" in nightly("--keep", "0", expect=2)
    assert "not a result folder" in nightly("--baseline", "absent", expect=2)
    assert "--history says where" in nightly(flags=["-t", "tcp", "--out", "elsewhere"], expect=2)
    assert "tpc" in nightly(flags=["-t", "tpc"], expect=2)
    with open(history / "lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another nightly" in nightly(expect=2)
    assert not os.listdir(history / "runs")
