"""Three hosts made of network namespaces, each with an sshd, and a fourth from which mwbench is started."""

import getpass
import os
import shlex
import signal
import subprocess

from harness import all_pids, signal_all, wait_until

ADDRESSES = {"publisher": "192.0.2.11", "broker": "192.0.2.12", "subscriber": "192.0.2.13"}
# Without root, a user namespace gives the right to build networks, and sshd runs as the user.
OWN_USERS = ["--user", "--map-current-user", "--keep-caps"] if os.geteuid() else []
JOIN_USERS = ["--user", "--preserve-credentials"] if os.geteuid() else []

NETWORK = """
set -e
ip link set lo up
ip link add lan type bridge
ip address add 192.0.2.1/24 dev lan
ip link set lan up
echo ready
# Only a process that was born in the user namespace keeps its rights there, so this shell does all the rest.
exec sh -e
"""

# Each has its own /run for sshd, and its own /dev/shm, so that no library can take a short cut.
HOST = """
set -e
mount -t tmpfs none /run
mount -t tmpfs none /dev/shm
mkdir /run/sshd
ip link set lo up
ip link add eth0 type veth peer name {role} netns {hub}
ip address add {address}/24 dev eth0
ip link set eth0 up
exec /usr/sbin/sshd -D -e -f {config} -o ListenAddress={address} -o PidFile={folder}/{role}.pid
"""


def network_of(pid):
    try:
        return os.readlink(f"/proc/{pid}/ns/net")
    except OSError:
        return None


class Lab:
    def __init__(self, folder):
        self.folder = folder
        self.temp = folder / "temp"
        self.temp.mkdir()
        for key in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        (folder / "known_hosts").write_text("* " + (folder / "host_key.pub").read_text())
        (folder / "sshd_config").write_text(
            f"HostKey {folder}/host_key\nAuthorizedKeysFile {folder}/user_key.pub\nStrictModes no\nUsePAM no\n"
            f"PasswordAuthentication no\nLogLevel ERROR\nSetEnv TMPDIR={self.temp} HOME={self.temp}\n")
        # Its own process ids would hide the hosts from the tests, so it is ended through its input.
        self.hub = subprocess.Popen(["unshare", *OWN_USERS, "--net", "sh", "-c", NETWORK], text=True,
                                    stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.hub.stdout.readline() == "ready\n"
        self.prefix = ["nsenter", "--target", self.hub.pid, *JOIN_USERS, "--net"]
        self.sshd = {role: self.add_host(role) for role in ADDRESSES}

    def in_hub(self, command):
        print(f"{command}\necho done", file=self.hub.stdin, flush=True)
        assert self.hub.stdout.readline() == "done\n"

    def add_host(self, role):
        script = HOST.format(role=role, hub=self.hub.pid, address=ADDRESSES[role], folder=self.folder,
                             config=self.folder / "sshd_config")
        self.in_hub(f"setpriv --pdeathsig KILL unshare --net --mount sh -c {shlex.quote(script)} >&2 &")
        pid_file = self.folder / f"{role}.pid"
        wait_until(lambda: pid_file.exists() and pid_file.read_text(), 10)
        self.in_hub(f"ip link set {role} master lan up")
        return int(pid_file.read_text())

    def flags(self):
        ssh = (f"ssh -F none -i {self.folder}/user_key -o BatchMode=yes -o ConnectTimeout=3 "
               f"-o UserKnownHostsFile={self.folder}/known_hosts -l {getpass.getuser()}")
        return [word for role, address in ADDRESSES.items()
                for word in ("--launch", f"{role}={ssh} {address}", "--address", f"{role}={address}")]

    def processes_on(self, role):
        network = network_of(self.sshd[role])
        assert network
        return [pid for pid in all_pids() if network_of(pid) == network and pid != self.sshd[role]]

    def close(self):
        # Over a cut link, sshd's children would wait a quarter of an hour for their client.
        signal_all([pid for role, sshd in self.sshd.items() for pid in [*self.processes_on(role), sshd]],
                   signal.SIGKILL)
        self.hub.communicate(timeout=10)
