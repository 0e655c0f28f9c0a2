"""What is particular to the proton transport: brokers' address forms, virtual hosts and named queues."""

import pytest

import secured_brokers
from harness import wait_until
from secured_brokers import LOGIN, rabbitmqctl

SHORT_RUN = ["ping-pong", "--count", 20, "--warmup", 0, "--verify"]
ONE_WAY = ["queue-flood", "--size", 50, "--count", 20, "--warmup", 0]


@pytest.fixture(scope="module")
def rabbitmq(tmp_path_factory):
    certificates = secured_brokers.Certificates(tmp_path_factory.mktemp("certificates"))
    queues = {"orders": {}, "orders_reply_0_0": {}, "used": {}}
    with secured_brokers.rabbitmq(tmp_path_factory.mktemp("rabbitmq"), certificates, queues) as broker:
        yield broker


def on(broker, options="", path=""):
    return f"proton,url=amqp://{LOGIN}@127.0.0.1:{broker.port}{path}{options}"


def queue_depths(broker):
    rows = rabbitmqctl(broker, "list_queues", "name", "messages").splitlines()
    return {name: int(depth) for name, depth in map(str.split, rows)}


def test_named_queues_carry_an_echo_and_only_they_remain(mwbench, rabbitmq):
    run = mwbench.run(*SHORT_RUN, "-t", on(rabbitmq, ",queue=orders"),
                      "-t", on(rabbitmq, ",topic_prefix=plant/"))
    assert [trial["messages"]["received"] for trial in run.trials] == [20, 20]
    wait_until(lambda: set(queue_depths(rabbitmq)) == {"orders", "orders_reply_0_0", "used"}, 5)


def test_a_queue_that_holds_a_message_is_refused_and_keeps_it(mwbench, rabbitmq):
    rabbitmqctl(rabbitmq, "eval", 'rabbit_basic:publish(rabbit_misc:r(<<"/">>, exchange, <<>>), '
                                  '<<"used">>, [], <<"mine">>).')
    run = mwbench.run(*ONE_WAY, "-t", on(rabbitmq, ",queue=used"), expect=3)
    assert "is not empty" in run.stdout + run.stderr
    assert queue_depths(rabbitmq)["used"] == 1


def test_a_missing_queue_is_named(mwbench, rabbitmq):
    run = mwbench.run(*ONE_WAY, "-t", on(rabbitmq, ",queue=absent"), expect=3)
    assert "cannot subscribe to /amq/queue/absent" in run.stdout + run.stderr


def test_the_virtual_host_in_the_url_is_the_one_used(mwbench, rabbitmq):
    run = mwbench.run(*SHORT_RUN, "-t", on(rabbitmq, path="/plant"), expect=3)
    assert "in vhost 'plant' refused" in run.stdout + run.stderr


def test_another_broker_gets_the_address_as_it_is_written(mwbench, rabbitmq):
    other = on(rabbitmq, ",broker=other,queue=/amq/queue/orders")
    run = mwbench.run(*SHORT_RUN, "-t", other)
    assert run.trial["messages"]["received"] == 20
    assert run.trial["versions"]["broker"].startswith("RabbitMQ ")


def test_broker_j_that_is_not_fetched_names_the_script(mwbench, tmp_path):
    run = mwbench.run(*SHORT_RUN, "-t", "proton,broker=qpid", expect=2, env={"MWBENCH_JAVA_DIR": str(tmp_path)})
    assert "scripts/fetch-java qpid" in run.stderr


@pytest.mark.parametrize("options, remedy", [
    ("broker=none,url=amqp://127.0.0.1", "no meaning with broker=none"),
    ("broker=other", "add url="),
    ("queue=orders", "add url="),
    ("jit=c2", "broker=qpid"),
])
def test_options_that_cannot_work_are_refused(mwbench, options, remedy):
    assert remedy in mwbench.run(*SHORT_RUN, "-t", f"proton,{options}", expect=2).stderr
