"""What is particular to iceoryx: RouDi's fixed names, and its pools."""

import os
import signal

from faults import interrupt, measure_a_while, pause_subscriber, start_victim
from harness import BUILD

# Gives a script an empty /tmp and /dev/shm, apart from the build and the test's folder.
OWN_FOLDERS = """
set -e
exec 3<"$BUILD" 4<.
mount -t tmpfs none /tmp
mount -t tmpfs none /dev/shm
mkdir -p "$BUILD" "$PWD"
mount --no-canonicalize --bind /proc/self/fd/3 "$BUILD"
mount --no-canonicalize --bind /proc/self/fd/4 "$PWD"
exec 3<&- 4<&-
"""
# A user's RouDi, under the usual names. It logs each client.
BESIDE_A_ROUDI = """
iox-roudi --log-level debug >roudi.log 2>&1 &
trap 'kill $!; wait' EXIT
until grep -q "ready for clients" roudi.log; do kill -0 $!; sleep 0.05; done
stat -c '%n %i' /tmp/* /dev/shm/* >before
"$@"
stat -c '%n %i' /tmp/* /dev/shm/* >after
kill -0 $!
"""
WITHOUT_EXECUTION = """
mount -t tmpfs -o noexec none "$TMPDIR"
"$@" || status=$?
find /tmp /dev/shm -maxdepth 1 ! -type d >left
exit $status
"""


def run_within(mwbench, script, **options):
    return mwbench.run("ping-pong", "--count", 20, "--warmup", 0, "-t", "iceoryx", env={"BUILD": str(BUILD)},
                       prefix=["unshare", "--map-root-user", "--mount", "sh", "-c", OWN_FOLDERS + script, "-"],
                       **options)


def test_a_running_roudi_is_neither_used_nor_disturbed(mwbench, tmp_path):
    trial = run_within(mwbench, BESIDE_A_ROUDI).trial
    assert trial["messages"]["received"] == 20 and trial["conditions"]["zero_copy"]
    before = (tmp_path / "before").read_text()
    assert "/tmp/roudi " in before and "iceoryx_mgmt" in before and (tmp_path / "after").read_text() == before
    assert "Registered new application" not in (tmp_path / "roudi.log").read_text()


def test_a_roudi_that_cannot_be_isolated_does_not_start(mwbench, tmp_path):
    assert "cannot be preloaded" in run_within(mwbench, WITHOUT_EXECUTION, expect=3).stdout
    assert (tmp_path / "left").read_text() == ""


def test_two_runs_at_once_share_no_name_and_a_killed_one_leaves_none(mwbench):
    def names():
        return {name for name in os.listdir("/tmp") if "roudi" in name or name.startswith("worker_")}

    before = names()
    victim = measure_a_while(start_victim(mwbench, "iceoryx"))
    assert mwbench.run("ping-pong", "--count", 20, "-t", "iceoryx").trial["status"] == "ok"
    assert names() == before
    assert interrupt(victim, signal.SIGKILL) == []


def test_a_size_that_no_pool_holds_is_skipped_with_the_options_that_carry_it(mwbench):
    words = ["ping-pong", "--size", 9_000_001, "--count", 5, "--warmup", 0, "--verify"]
    refusal = mwbench.run(*words, "-t", "iceoryx,preset=stock", expect=2)
    options = "chunk_size=9000001,chunks=8"
    assert options in refusal.stdout + refusal.stderr
    assert mwbench.run(*words, "-t", f"iceoryx,preset=stock,{options}").trial["messages"]["received"] == 5


def test_a_stopped_subscriber_keeps_its_queue_and_holds_a_flood_back(mwbench):
    run = mwbench.start("queue-flood", "--size", "1MiB", "--duration", "2s", "--warmup", 0, "-t", "iceoryx")
    # Longer than RouDi's monitoring would allow.
    trial = pause_subscriber(run, 1.8).wait().trial
    assert trial["status"] == "ok"
    assert max(row["in_flight"] for row in run.samples()) <= int(trial["effective"]["queue_capacity"]) + 2
