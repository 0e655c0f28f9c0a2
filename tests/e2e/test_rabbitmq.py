"""What is particular to the rabbitmq transport."""

import contextlib
import signal

import pytest

import secured_brokers
from harness import signal_all, wait_until
from secured_brokers import LOGIN, rabbitmqctl

QUEUES = {
    "orders": {},
    "replicated": {"x-queue-type": "quorum"},
    "occupied": {},
    "full": {"x-max-length": 0, "x-overflow": "reject-publish"},
}
LARGEST = 32 << 20


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rabbitmq")
    with secured_brokers.rabbitmq(folder, secured_brokers.Certificates(folder), QUEUES,
                                  f"max_message_size = {LARGEST}") as started:
        yield started


def variant(broker, *options, vhost=""):
    return ",".join([f"rabbitmq,url=amqp://{LOGIN}@127.0.0.1:{broker.port}/{vhost}", *options])


def cause_of(run):
    assert run.wait(3).trial["status"] == "failed"
    return " ".join(notice["message"] for notice in run.trial["notices"])


def queue_lengths(broker):
    rows = (line.split("\t") for line in rabbitmqctl(broker, "list_queues", "name", "messages").splitlines())
    return {name: int(length) for name, length in rows}


def made_by_runs(broker):
    exchanges = rabbitmqctl(broker, "list_exchanges", "name").split()
    return {name for name in [*queue_lengths(broker), *exchanges] if not name.startswith("amq.")} - set(QUEUES)


@contextlib.contextmanager
def memory_alarm(broker):
    rabbitmqctl(broker, "set_vm_memory_high_watermark", "0")
    try:
        yield
    finally:
        rabbitmqctl(broker, "set_vm_memory_high_watermark", "0.4")


def start_long_run(mwbench, *words):
    return mwbench.start(*words, "--duration", "30s", "--warmup", 0).wait_for_measuring()


def test_an_alarm_is_named_whatever_the_publisher_is_doing(mwbench, broker):
    with memory_alarm(broker):
        for options, size in [([], 50), (["confirms=false"], 50), ([], "24MiB"), (["window=1"], 50)]:
            run = mwbench.start("queue-flood", "--size", size, "-t", variant(broker, *options))
            assert "connection.blocked: low on memory" in cause_of(run)


def test_an_alarm_in_the_middle_of_a_round_trip_is_named(mwbench, broker):
    runs = [start_long_run(mwbench, "ping-pong", "-t", variant(broker)) for _ in range(3)]
    with memory_alarm(broker):
        for run in runs:
            assert "connection.blocked: low on memory" in cause_of(run)


def test_a_killed_run_leaves_no_queue_or_exchange(mwbench, broker):
    run = start_long_run(mwbench, "ping-pong", "--rate", 100, "-t", variant(broker))
    assert len(made_by_runs(broker)) == 4
    signal_all([run.process.pid, *run.workers()], signal.SIGKILL)
    run.wait(None)
    wait_until(lambda: not made_by_runs(broker), 10)


def test_a_named_queue_is_kept_and_emptied_and_its_reply_queue_removed(mwbench, broker):
    run = mwbench.run("watermark", "--count", 300, "--warmup", 0, "--repeat", 5,
                      "-t", variant(broker, "queue=orders"), "-t", variant(broker, "queue=replicated"),
                      "-t", variant(broker, "queue=orders", "read=get"))
    assert [trial["messages"]["received"] for trial in run.trials] == [300] * 15
    lengths = queue_lengths(broker)
    assert set(lengths) == set(QUEUES)
    assert lengths["orders"] == 0


def test_a_queue_that_holds_messages_is_left_alone(mwbench, broker):
    rabbitmqctl(broker, "eval", 'rabbit_basic:publish(rabbit_misc:r(<<"/">>, exchange, <<>>), <<"occupied">>, '
                                '[], <<"theirs">>).')
    assert "is in use" in cause_of(mwbench.start("ping-pong", "-t", variant(broker, "queue=occupied")))
    assert queue_lengths(broker)["occupied"] == 1


def test_a_rejected_message_is_named(mwbench, broker):
    run = mwbench.start("queue-flood", "--size", 50, "-t", variant(broker, "queue=full", "read=get"))
    assert "basic.nack" in cause_of(run)


def test_the_brokers_size_limit_is_named(mwbench, broker):
    run = mwbench.start("ping-pong", "--size", LARGEST + 1, "-t", variant(broker))
    assert f"max size {LARGEST}" in cause_of(run)


def test_a_virtual_host_and_a_prefix_fit_a_brokers_rules(mwbench, broker):
    assert "topic_prefix=" in cause_of(mwbench.start("ping-pong", "-t", variant(broker, vhost="plant")))
    assert "virtual host" in cause_of(mwbench.start("ping-pong", "-t", variant(broker, vhost="office")))
    run = mwbench.run("ping-pong", "--count", 5, "-t", variant(broker, "topic_prefix=plant.", vhost="plant"))
    assert run.trial["versions"]["broker"].startswith("RabbitMQ ")


def test_sizes_around_a_full_frame_pass(mwbench, broker):
    full = 131072 - 8
    sizes = [full - 513, full - 512, full - 1, full, full + 1, 2 * full]
    run = mwbench.run("queue-flood", "--size", ",".join(map(str, sizes)), "--count", 20, "--warmup", 0,
                      "--verify", "-t", variant(broker), "-t", variant(broker, "read=get"))
    assert [trial["messages"]["received"] for trial in run.trials] == [20] * 12


@pytest.mark.parametrize("options, cause", [("confirms=false,window=5", "confirms"),
                                            ("read=get,prefetch=5", "read=get")])
def test_options_that_contradict_each_other_are_refused(mwbench, options, cause):
    assert cause in mwbench("run", "ping-pong", "--dry-run", "-t", f"rabbitmq,{options}", expect=2).stderr
