"""A link in front of an MQTT broker, with faults that a test plants and so knows exactly."""

import queue
import socket
import threading
import time

PUBLISH = 3
MEASURED = 2


def packets(connection):
    stream = connection.makefile("rb")
    while packet := stream.read(2):
        while packet[-1] & 0x80:
            packet += stream.read(1)
        yield packet + stream.read(sum((byte & 0x7F) << 7 * i for i, byte in enumerate(packet[1:])))


class MqttLink:
    """Changes what the broker sends to subscribers, for messages of `size` bytes.

    `tamper(index, packet)` returns the packets that replace the index-th measured message. Each
    message is held for `delay` seconds, and the link carries at most `capacity` of them a second.
    """

    def __init__(self, broker_port, size, tamper=lambda index, packet: [packet], delay=0.0, capacity=None):
        self.broker_port, self.size, self.tamper, self.delay = broker_port, size, tamper, delay
        self.spacing = 1 / capacity if capacity else 0.0
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"tcp://127.0.0.1:{self.listener.getsockname()[1]}"
        self.spawn(self.accept)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    @staticmethod
    def spawn(work, *arguments):
        def until_closed():
            try:
                work(*arguments)
            except OSError:
                return
        threading.Thread(target=until_closed, daemon=True).start()

    def accept(self):
        while True:
            client, _ = self.listener.accept()
            broker = socket.create_connection(("127.0.0.1", self.broker_port))
            for end in client, broker:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            held = queue.SimpleQueue()
            self.spawn(self.copy, client, broker)
            self.spawn(self.inspect, broker, held)
            self.spawn(self.release, held, client)

    @staticmethod
    def copy(source, target):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_RDWR)

    def inspect(self, broker, held):
        index = 0
        free_at = 0.0
        for packet in packets(broker):
            if packet[0] >> 4 != PUBLISH:
                held.put((0.0, packet))
                continue
            free_at = max(free_at, time.monotonic()) + self.spacing
            # The phase is in the top bits of the identity, the message's first eight bytes.
            measured = packet[len(packet) - self.size + 7] >> 6 == MEASURED
            for copy in self.tamper(index, packet) if measured else [packet]:
                held.put((free_at + self.delay, copy))
            index += measured
        held.put((0.0, b""))

    @staticmethod
    def release(held, client):
        for due, packet in iter(held.get, (0.0, b"")):
            if (wait := due - time.monotonic()) > 0:
                time.sleep(wait)
            client.sendall(packet)
        client.shutdown(socket.SHUT_RDWR)
