"""What is particular to the jms transport: providers, their settings, logins and TLS."""

import os
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

import secured_brokers
from harness import PrivateBroker
from secured_brokers import LOGIN, PASSWORD, PASSWORD_CORE, USER

SHORT_RUN = ["ping-pong", "--count", 20, "--warmup", 0, "--verify"]
WITH_PASSWORD = {"WORD": PASSWORD}
ACTIVEMQ_JARS = ":".join(f"/usr/share/java/{name}.jar" for name in [
    "activemq-client", "geronimo-jms_1.1_spec", "geronimo-j2ee-management-1.1-spec", "hawtbuf", "slf4j-api"])
DATA_HOME = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
OPENMQ_JARS = Path(os.environ.get("MWBENCH_JAVA_DIR") or DATA_HOME / "mwbench/java") / "openmq/mq/lib/*"

ACTIVEMQ_CONFIGURATION = """<beans xmlns="http://www.springframework.org/schema/beans"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="
      http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans.xsd
      http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <broker xmlns="http://activemq.apache.org/schema/core" useJmx="false" persistent="false">
    <plugins><simpleAuthenticationPlugin><users>
      <authenticationUser username="{user}" password="{password}" groups="all"/>
    </users></simpleAuthenticationPlugin></plugins>
    <transportConnectors>
      <transportConnector uri="tcp://127.0.0.1:{port}"/>
      <transportConnector uri="ssl://127.0.0.1:{tls_port}"/>
      <transportConnector uri="ssl://127.0.0.2:{tls_port}"/>
    </transportConnectors>
  </broker>
</beans>"""
ACTIVEMQ_LOGGING = """log4j.rootLogger=INFO, console
log4j.logger.org.apache.activemq.broker.region.AbstractRegion=DEBUG
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.layout=org.apache.log4j.SimpleLayout
"""


@dataclass
class ActiveMq:
    port: int
    tls_port: int
    log: Path
    trusting: Path

    def plain(self, options=""):
        return f"jms,url=tcp://{LOGIN}@127.0.0.1:{self.port}{options}"

    def tls(self, options="", host="localhost"):
        return f"jms,url=ssl://{host}:{self.tls_port},user={USER},password_env=WORD{options}"


@pytest.fixture(scope="module")
def activemq(tmp_path_factory):
    """As a user's own would be, with a password and TLS. Its certificate is not for 127.0.0.2."""
    folder = tmp_path_factory.mktemp("activemq")
    certificates = secured_brokers.Certificates(folder)
    for command in (["openssl", "pkcs12", "-export", "-in", certificates.server, "-inkey",
                     certificates.server_key, "-out", "keys.p12", "-passout", "pass:broker"],
                    ["keytool", "-importcert", "-noprompt", "-file", certificates.ca, "-keystore",
                     "trusted.p12", "-storepass", PASSWORD_CORE]):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    broker = ActiveMq(*secured_brokers.free_ports(2), folder / "activemq.log", folder / "tls.properties")
    broker.trusting.write_text(f"system.javax.net.ssl.trustStore={folder}/trusted.p12\n"
                               f"system.javax.net.ssl.trustStorePassword={PASSWORD_CORE}\n")
    (folder / "log4j.properties").write_text(ACTIVEMQ_LOGGING)
    (folder / "activemq.xml").write_text(ACTIVEMQ_CONFIGURATION.format(
        user=USER, password=PASSWORD, port=broker.port, tls_port=broker.tls_port))
    command = ["java", "-XX:-UsePerfData", "-Dactivemq.home=/usr/share/activemq", f"-Dactivemq.base={folder}",
               "-Dactivemq.idgenerator.localport=1", "-Dlog4j.configuration=file:log4j.properties",
               "-Djavax.net.ssl.keyStore=keys.p12", "-Djavax.net.ssl.keyStorePassword=broker",
               "-jar", "/usr/share/activemq/bin/activemq.jar", "start", "xbean:file:activemq.xml"]
    with secured_brokers.running(command, broker.log, ") started"):
        yield broker


@pytest.fixture(scope="module")
def openmq():
    with PrivateBroker("jms,provider=openmq") as broker:
        yield broker


def assert_password_is_not_written(run):
    written = [path.read_text(errors="replace") for path in run.out.rglob("*") if path.is_file()]
    assert PASSWORD_CORE not in "".join([run.stdout, run.stderr, *written])


def works(mwbench, transport):
    run = mwbench.run(*SHORT_RUN, "-t", transport, env=WITH_PASSWORD)
    assert run.trial["messages"]["received"] == 20
    assert_password_is_not_written(run)
    return run.trial["effective"]


def assert_fails_quickly(mwbench, transport, cause):
    start = time.monotonic()
    run = mwbench.run(*SHORT_RUN, "-t", transport, expect=3, env=WITH_PASSWORD)
    assert time.monotonic() - start < 5
    assert any(cause in notice["message"] for notice in run.trial["notices"]), run.trial["notices"]
    assert_password_is_not_written(run)


def test_tls_works_with_a_trust_store_from_the_settings(mwbench, activemq):
    effective = works(mwbench, activemq.tls(f",settings={activemq.trusting}"))
    assert effective["system.javax.net.ssl.trustStorePassword"] == "***"


def test_an_unknown_ca_is_named(mwbench, activemq):
    assert_fails_quickly(mwbench, activemq.tls(), "unable to find valid certification path")


def test_a_wrong_host_name_is_named(mwbench, activemq):
    assert_fails_quickly(mwbench, activemq.tls(f",settings={activemq.trusting}", host="127.0.0.2"),
                         "No subject alternative names matching IP address 127.0.0.2")


def test_a_wrong_password_is_named(mwbench, activemq, openmq):
    assert_fails_quickly(mwbench, activemq.plain(",user=mallory"), "password is invalid")
    assert_fails_quickly(mwbench, f"jms,provider=openmq,url={openmq.url},user=guest,password_env=WORD",
                         "Login failed")


@pytest.mark.parametrize("address", ["url=tcp://127.0.0.1:{}", "provider=openmq,url=mq://127.0.0.1:{}"])
def test_a_refused_port_is_named(mwbench, address):
    with secured_brokers.closed_port() as port:
        assert_fails_quickly(mwbench, "jms," + address.format(port), "Connection refused")


def test_a_run_removes_the_destinations_it_made_and_no_named_queue(mwbench, activemq):
    works(mwbench, activemq.plain(",topic_prefix=made.,persistent=true,client_id=plant"))
    works(mwbench, activemq.plain(",queue=named"))
    log = activemq.log.read_text()
    assert log.count("removing destination: topic://made.") == log.count("adding destination: topic://made.") > 0
    assert "adding destination: queue://named_reply_0_0" in log
    assert "removing destination: queue://named" not in log


def test_a_queue_that_holds_messages_is_refused(mwbench, activemq):
    # A subscriber that freezes and dies leaves its messages in the queue.
    run = mwbench.start("queue-flood", "--size", 50, "--rate", 1000, "--duration", "20s", "--warmup", 0,
                        "-t", activemq.plain(",queue=used")).wait_for_measuring()
    os.kill(run.workers()[1], signal.SIGSTOP)
    time.sleep(0.2)
    os.kill(run.workers()[1], signal.SIGKILL)
    run.wait(3)
    assert_fails_quickly(mwbench, activemq.plain(",queue=used"), "the queue is not empty")


def test_the_settings_override_the_preset_and_are_read_back(mwbench, activemq, tmp_path):
    (tmp_path / "mine").write_text("prefetchPolicy.topicPrefetch=7\ncopyMessageOnSend=true\n")
    effective = works(mwbench, activemq.plain(",settings=mine"))
    assert (effective["prefetchPolicy.topicPrefetch"], effective["copyMessageOnSend"]) == ("7", "true")


def test_an_unknown_setting_is_named(mwbench, activemq, tmp_path):
    (tmp_path / "mine").write_text("prefetchPolcy=7\n")
    assert_fails_quickly(mwbench, activemq.plain(",settings=mine"), "has no setting prefetchPolcy")


def test_another_javax_provider_takes_the_url_in_its_constructor(mwbench, activemq):
    other = f",provider=other,class_path={ACTIVEMQ_JARS},factory=org.apache.activemq.ActiveMQConnectionFactory"
    assert works(mwbench, activemq.plain(other))["api"] == "javax.jms"


def test_another_jakarta_provider_takes_its_address_from_the_settings(mwbench, openmq, tmp_path):
    (tmp_path / "mine").write_text(f"imqAddressList={openmq.url}\n")
    other = f"jms,provider=other,class_path={OPENMQ_JARS},factory=com.sun.messaging.ConnectionFactory"
    assert works(mwbench, other + ",settings=mine")["api"] == "jakarta.jms"


def test_a_factory_that_is_not_on_the_class_path_is_named(mwbench, activemq):
    assert_fails_quickly(mwbench, activemq.plain(",factory=com.example.Absent"),
                         "ClassNotFoundException: com.example.Absent")


def test_openmq_carries_persistent_messages_on_topics_and_queues(mwbench, openmq):
    for options in ("destination=topic", "destination=queue", "queue=named,dispatch=listener"):
        works(mwbench, f"jms,provider=openmq,url={openmq.url},persistent=true,{options}")


def test_without_java_only_jms_is_refused(mwbench, tmp_path):
    without_java = {"PATH": str(tmp_path), "JAVA_HOME": ""}
    assert mwbench.run(*SHORT_RUN, "-t", "proton,broker=none", env=without_java).trial["status"] == "ok"
    assert "JAVA_HOME" in mwbench.run(*SHORT_RUN, "-t", "jms", expect=2, env=without_java).stderr


@pytest.mark.parametrize("options, remedy", [
    ("provider=openmq", "scripts/fetch-java openmq"),
    ("provider=other", "class_path= and factory="),
    ("class_path=absent.jar", "absent.jar"),
    ("queue=named,destination=topic", "destination=topic"),
    ("jvm_flags=-Djavax.net.ssl.keyStorePassword=x", "settings="),
    ("user=alice", "add url="),
])
def test_options_that_cannot_work_are_refused(mwbench, tmp_path, options, remedy):
    run = mwbench.run(*SHORT_RUN, "-t", f"jms,{options}", expect=2, env={"MWBENCH_JAVA_DIR": str(tmp_path)})
    assert remedy in run.stderr
