"""Logins and TLS against real brokers, and that a password is never written anywhere."""

import time
from dataclasses import dataclass

import pytest

import secured_brokers
from harness import proc_text
from secured_brokers import LOGIN, PASSWORD, PASSWORD_CORE, UNLISTED_HOST, USER

SHORT_RUN = ["ping-pong", "--count", 20, "--warmup", 0, "--verify"]


@dataclass
class Target:
    transport: str
    scheme: str
    broker: secured_brokers.Broker
    certificates: secured_brokers.Certificates
    tls_scheme: str = ""

    def plain(self, login=LOGIN, port=None):
        return f"{self.transport},url={self.scheme}://{login}@127.0.0.1:{port or self.broker.port}"

    def tls(self, *options, login=LOGIN, host="localhost", port=None):
        scheme = self.tls_scheme or self.scheme + "s"
        url = f"{scheme}://{login}{'@' if login else ''}{host}:{port or self.broker.tls_port}"
        return ",".join([self.transport, f"url={url}", *options])

    def by_certificate(self, certificate, key):
        return self.tls(self.trusting, f"cert_file={certificate}", f"key_file={key}", login="",
                        port=self.broker.certificate_port)

    @property
    def trusting(self):
        return f"ca_file={self.certificates.ca}"


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    new_folder = tmp_path_factory.mktemp
    certificates = secured_brokers.Certificates(new_folder("certificates"))
    with secured_brokers.mosquitto(new_folder("mosquitto"), certificates) as mosquitto, \
         secured_brokers.nats(new_folder("nats"), certificates) as nats, \
         secured_brokers.rabbitmq(new_folder("rabbitmq"), certificates) as rabbitmq:
        yield {"mqtt": Target("mqtt", "mqtt", mosquitto, certificates),
               "nats": Target("nats", "nats", nats, certificates, "tls"),
               "rabbitmq": Target("rabbitmq", "amqp", rabbitmq, certificates),
               "proton": Target("proton", "amqp", rabbitmq, certificates)}


@pytest.fixture(params=["mqtt", "rabbitmq", "proton", "nats"])
def target(request, targets):
    return targets[request.param]


def assert_password_is_not_written(mwbench, run):
    assert PASSWORD_CORE not in run.stdout + run.stderr
    for path in mwbench.folder.rglob("*"):
        assert PASSWORD_CORE not in str(path)
        assert path.is_dir() or PASSWORD_CORE.encode() not in path.read_bytes(), path


def assert_works(mwbench, transport, **options):
    run = mwbench.run(*SHORT_RUN, "-t", transport, **options)
    assert run.trial["messages"]["received"] == 20
    assert_password_is_not_written(mwbench, run)


def assert_fails_quickly(mwbench, transport, cause):
    start = time.monotonic()
    run = mwbench.run(*SHORT_RUN, "-t", transport, expect=3)
    assert time.monotonic() - start < 5
    assert run.trial["status"] == "failed"
    assert any(cause in notice["message"] for notice in run.trial["notices"]), run.trial["notices"]
    assert cause in run.stdout + run.stderr
    assert_password_is_not_written(mwbench, run)


def test_a_password_in_the_url_works(mwbench, target):
    assert_works(mwbench, target.plain())


def test_a_password_in_the_environment_works_over_tls(mwbench, target):
    assert_works(mwbench, target.tls(target.trusting, f"user={USER}", "password_env=WORD", login=""),
                 env={"WORD": PASSWORD})


def test_a_client_certificate_works(mwbench, target):
    assert_works(mwbench, target.by_certificate(target.certificates.client, target.certificates.client_key))


def test_verification_can_be_turned_off(mwbench, target):
    assert_works(mwbench, target.tls("tls_verify=false", host=UNLISTED_HOST))


@pytest.mark.parametrize("name", ["mqtt", "rabbitmq", "nats"])
def test_a_certificate_for_an_ip_address_works(mwbench, targets, name):
    assert_works(mwbench, targets[name].tls(targets[name].trusting, host="127.0.0.1"))


@pytest.mark.parametrize("name", ["mqtt", "rabbitmq", "nats"])
def test_the_systems_certificates_are_trusted_by_default(mwbench, targets, name):
    assert_works(mwbench, targets[name].tls(), env={"SSL_CERT_FILE": str(targets[name].certificates.ca)})


def test_a_wrong_password_is_named(mwbench, target):
    assert_fails_quickly(mwbench, target.plain(login=LOGIN + "x"), "user name and password")


def test_an_unknown_ca_is_named(mwbench, target):
    assert_fails_quickly(mwbench, target.tls(f"ca_file={target.certificates.other_ca}"), "ca_file=")


def test_verification_is_on_by_default(mwbench, target):
    assert_fails_quickly(mwbench, target.tls(), "ca_file=")


def test_a_wrong_host_name_is_named(mwbench, target):
    assert_fails_quickly(mwbench, target.tls(target.trusting, host=UNLISTED_HOST),
                         f"not for the host name {UNLISTED_HOST}")


def test_a_refused_port_is_named(mwbench, target):
    with secured_brokers.closed_port() as port:
        assert_fails_quickly(mwbench, target.plain(port=port), f"127.0.0.1:{port}: Connection refused")


def test_a_client_certificate_from_an_unknown_ca_is_named(mwbench, target):
    strange = target.by_certificate(target.certificates.other_ca, target.certificates.other_key)
    assert_fails_quickly(mwbench, strange, "certificate")


@pytest.mark.parametrize("name", ["mqtt", "rabbitmq", "nats"])
def test_a_key_of_another_certificate_is_refused_before_anything_starts(mwbench, targets, name):
    certificates = targets[name].certificates
    mismatched = targets[name].by_certificate(certificates.client, certificates.other_key)
    run = mwbench.run(*SHORT_RUN, "-t", mismatched, expect=2)
    assert "the private key of cert_file" in run.stderr
    assert not run.out.exists()


def test_the_password_is_in_no_workers_command_line_or_environment(mwbench, target):
    run = mwbench.start("ping-pong", "--rate", 100, "--count", 100, "--warmup", 0, "--format", "json",
                        "--json", "-t", target.plain()).wait_for_measuring()
    seen = [proc_text(pid, "cmdline") + proc_text(pid, "environ") for pid in run.processes()]
    run.wait()
    assert sum("\0worker\0" in text for text in seen) == 2
    assert PASSWORD_CORE not in "".join(seen)
    assert USER in run.trial["label"]
    assert_password_is_not_written(mwbench, run)


@pytest.mark.parametrize("ending, status", [("", 0), (",colour=red", 2), ("x", 2), ("?a=b", 2), (",tcp,url", 2)])
def test_the_password_is_in_no_plan_or_usage_error(mwbench, target, ending, status):
    run = mwbench("run", "ping-pong", "--dry-run", "-t", target.plain() + ending, expect=status)
    assert run.stdout + run.stderr
    assert_password_is_not_written(mwbench, run)
