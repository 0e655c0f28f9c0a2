"""What the tests of both DDS transports share."""

import re

SMALL = ["ping-pong", "--count", "200", "--warmup", "10"]
OUTSIDE = "192.0.2.1"
# A namespace with a second interface, where a library's defaults would multicast.
WITH_A_NETWORK = [
    "unshare", "--map-root-user", "--net", "sh", "-ec",
    f"""ip link set lo up
    ip link add outside type veth peer name far
    ip address add {OUTSIDE}/24 dev outside
    ip link set far up
    ip link set outside up
    ip route add default dev outside
    exec "$@" """, "sh"]


def traced_calls(mwbench, *words, env=None):
    """The network system calls of a run on a host of its own, and the run."""
    trace = mwbench.folder / "trace"
    strace = ["strace", "-f", "-qq", "-s0", "-e", "trace=bind,connect,sendto,sendmsg,setsockopt", "-o", trace]
    run = mwbench.run(*words, prefix=[*WITH_A_NETWORK, *strace], env=env)
    return trace.read_text(), run


def destinations(calls):
    """Address and port of every datagram."""
    found = re.findall(r'send(?:to|msg)\(.*?port=htons\((\d+)\).*?"([^"]+)"', calls)
    return {(address, int(port)) for port, address in found}


def assert_stays_on_loopback(calls):
    assert {address for address, _ in destinations(calls)} == {"127.0.0.1"}
    assert "ADD_MEMBERSHIP" not in calls


def domains(calls):
    return {(port - 7400) // 250 for _, port in destinations(calls)}
