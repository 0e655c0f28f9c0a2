"""Real brokers on 127.0.0.1, set up as a user's own would be: with passwords, access rules and TLS."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

USER = "alice"
# The middle is the same however the rest is escaped, so one search finds every spelling.
PASSWORD_CORE = "Zq7vKx93mW"
PASSWORD = f"a@{PASSWORD_CORE}/:,%"
LOGIN = f"{USER}:{quote(PASSWORD, safe='')}"
# Another spelling of 127.0.0.1, which the brokers' certificate does not list.
UNLISTED_HOST = "127.1"


class Certificates:
    """A CA, its certificates for the broker and for USER, and a second CA that signed neither."""

    def __init__(self, folder):
        self.folder = folder
        self.ca, _ = self._issue("ca")
        self.other_ca, self.other_key = self._issue("other")
        leaf = ["-CA", self.ca, "-CAkey", folder / "ca.key", "-addext", "basicConstraints=CA:FALSE"]
        self.server, self.server_key = self._issue(
            "broker", *leaf, "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1")
        self.client, self.client_key = self._issue(USER, *leaf)

    def _issue(self, name, *arguments):
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                        "-nodes", "-days", "2", "-subj", f"/CN={name}", "-out", certificate, "-keyout", key,
                        *arguments], check=True, capture_output=True)
        return certificate, key


@dataclass
class Broker:
    port: int
    tls_port: int
    # TLS, where a client certificate stands in for the password.
    certificate_port: int
    log: Path
    environment: dict = field(default_factory=dict)


@contextlib.contextmanager
def closed_port():
    """A port that refuses connections, and that nothing else can take meanwhile."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(closed_port()) for _ in range(count)]


@contextlib.contextmanager
def running(command, log, ready_text, environment=None):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                   cwd=log.parent, env=environment, start_new_session=True)
    try:
        deadline = time.monotonic() + 60
        while ready_text not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def mosquitto(folder, certificates, settings=""):
    """USER may use only topics under mwbench/ and plant/."""
    broker = Broker(*free_ports(3), folder / "mosquitto.log")
    subprocess.run(["mosquitto_passwd", "-b", "-c", folder / "passwords", USER, PASSWORD], check=True)
    (folder / "rules").write_text(f"user {USER}\ntopic mwbench/#\ntopic plant/#\n")
    tls = f"cafile {certificates.ca}\ncertfile {certificates.server}\nkeyfile {certificates.server_key}"
    # A listener's setting above the first listener would open one more, on every interface.
    (folder / "mosquitto.conf").write_text(f"""
user root
password_file {folder}/passwords
acl_file {folder}/rules
set_tcp_nodelay true
listener {broker.port} 127.0.0.1
{settings}
listener {broker.tls_port} 127.0.0.1
{tls}
listener {broker.certificate_port} 127.0.0.1
{tls}
require_certificate true
use_identity_as_username true
""")
    with running(["/usr/sbin/mosquitto", "-c", folder / "mosquitto.conf"], broker.log, " running"):
        yield broker


@contextlib.contextmanager
def nats(folder, certificates):
    """A server for each port, with the default limits. USER may use only subjects under mwbench. and plant."""
    broker = Broker(*free_ports(3), folder)
    subjects = ["mwbench.>", "plant.>"]
    user = {"permissions": {"publish": subjects, "subscribe": subjects}}
    by_password = {"authorization": {"users": [user | {"user": USER, "password": PASSWORD}]}}
    tls = {"cert_file": str(certificates.server), "key_file": str(certificates.server_key)}
    servers = {broker.port: by_password,
               broker.tls_port: by_password | {"tls": tls},
               broker.certificate_port: {"authorization": {"users": [user | {"user": f"CN={USER}"}]},
                                         "tls": tls | {"ca_file": str(certificates.ca), "verify_and_map": True}}}
    with contextlib.ExitStack() as stack:
        for port, settings in servers.items():
            file = folder / f"{port}.conf"
            file.write_text(json.dumps({"listen": f"127.0.0.1:{port}", **settings}, indent=1))
            stack.enter_context(running(["/usr/sbin/nats-server", "-c", file], folder / f"{port}.log", "is ready"))
        yield broker


def rabbitmq_definitions(queues):
    allowed = {"/": ".*", "plant": r"^(plant\..*|amq\.default)$"}
    return {
        "users": [{"name": USER, "password": PASSWORD, "tags": ""}],
        "vhosts": [{"name": vhost} for vhost in allowed],
        "permissions": [{"user": USER, "vhost": vhost, "configure": names, "write": names, "read": names}
                        for vhost, names in allowed.items()],
        "queues": [{"name": name, "vhost": "/", "durable": True, "auto_delete": False, "arguments": arguments}
                   for name, arguments in queues.items()],
    }


@contextlib.contextmanager
def rabbitmq(folder, certificates, queues=None, settings=""):
    """Speaks AMQP 0-9-1 and 1.0. In the virtual host "plant", USER may use only names under "plant."."""
    port, tls_port, mapper_port = free_ports(3)
    (folder / "definitions.json").write_text(json.dumps(rabbitmq_definitions(queues or {})))
    (folder / "plugins").write_text("[rabbitmq_amqp1_0,rabbitmq_auth_mechanism_ssl].")
    (folder / "rabbitmq.conf").write_text(f"""
listeners.tcp.1 = 127.0.0.1:{port}
listeners.ssl.1 = 127.0.0.1:{tls_port}
ssl_options.cacertfile = {certificates.ca}
ssl_options.certfile = {certificates.server}
ssl_options.keyfile = {certificates.server_key}
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = false
ssl_cert_login_from = common_name
auth_mechanisms.1 = PLAIN
auth_mechanisms.2 = EXTERNAL
amqp1_0.default_user = none
load_definitions = {folder}/definitions.json
log.console = true
log.file = false
{settings}
""")
    environment = {
        "PATH": "/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "HOME": folder,
        "ERL_EPMD_PORT": str(mapper_port),
        "ERL_EPMD_ADDRESS": "127.0.0.1",
        "ERL_AFLAGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} "
                      "-syslog protocol {rfc3164,udp,[{ip,{127,0,0,1}}]}",
        "RABBITMQ_NODENAME": "secured@localhost",
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-sname secured@localhost",
        "RABBITMQ_CONFIG_FILE": folder / "rabbitmq.conf",
        "RABBITMQ_ENABLED_PLUGINS_FILE": folder / "plugins",
        "RABBITMQ_CONF_ENV_FILE": folder / "absent.conf",
        "RABBITMQ_ADVANCED_CONFIG_FILE": folder / "absent.config",
        "RABBITMQ_MNESIA_BASE": folder / "data",
        "RABBITMQ_LOG_BASE": folder / "log",
        "RABBITMQ_PID_FILE": folder / "pid",
        "RABBITMQ_SCHEDULER_BIND_TYPE": "u",
    }
    broker = Broker(port, tls_port, tls_port, folder / "rabbitmq.log", environment)
    with running(["epmd", "-d", "-address", "127.0.0.1", "-port", str(mapper_port)], folder / "epmd.log",
                 "epmd running"), \
         running(["/usr/lib/rabbitmq/bin/rabbitmq-server"], broker.log, "Server startup complete",
                 environment):
        yield broker


def rabbitmqctl(broker, *arguments):
    return subprocess.run(["/usr/lib/rabbitmq/bin/rabbitmqctl", "--silent", *arguments],
                          env=broker.environment, check=True, capture_output=True, text=True,
                          timeout=30).stdout
