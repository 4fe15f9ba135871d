"""As little HTTP/2, gRPC and protobuf as it takes to say wrong things to a server of the test's."""

import hashlib
import hmac
import socket
import struct

DATA, HEADERS, RESET, SETTINGS, PING, GO_AWAY, WINDOW_UPDATE = 0, 1, 3, 4, 6, 7, 8


def varint(value):
    return bytes([value & 127 | 128]) + varint(value >> 7) if value > 127 else bytes([value])


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def span(address, size):
    return b"\x09" + struct.pack("<Q", address) + field(2, size)


class Stream:
    def __init__(self, place):
        host, port = place.split(":")
        self.socket = socket.create_connection((host, int(port)), timeout=30)
        self.file = self.socket.makefile("rb")
        self.windows = {0: 65535, 1: 65535}
        self.initial_window = 65535
        self.received = b""
        self.socket.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        self.frame(SETTINGS, 0, 0, b"")
        headers = {
            ":method": "POST",
            ":scheme": "http",
            ":path": "/ocelot.Device/Attach",
            ":authority": place,
            "content-type": "application/grpc",
            "te": "trailers",
        }
        block = "".join(f"\0{chr(len(k))}{k}{chr(len(v))}{v}" for k, v in headers.items())
        self.frame(HEADERS, 4, 1, block.encode())

    def close(self):
        self.file.close()
        self.socket.close()

    def frame(self, kind, flags, stream, payload):
        head = len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream)
        self.socket.sendall(head + payload)

    def take_frame(self):
        head = self.file.read(9)
        if len(head) < 9 or head[3] in (RESET, GO_AWAY):
            raise ConnectionError
        kind, flags, stream = struct.unpack(">BBI", head[3:])
        payload = self.file.read(int.from_bytes(head[:3], "big"))
        if kind == DATA:
            self.received += payload
        elif kind == WINDOW_UPDATE:
            self.windows[stream] += int.from_bytes(payload, "big")
        elif kind == PING and not flags:
            self.frame(PING, 1, 0, payload)
        elif kind == SETTINGS and not flags:
            window = dict(struct.iter_unpack(">HI", payload)).get(4, self.initial_window)
            self.windows[1] += window - self.initial_window
            self.initial_window = window
            self.frame(SETTINGS, 1, 0, b"")

    def ask(self, message):
        """Returns the answer, or None if the server hangs up."""
        left = memoryview(struct.pack(">BI", 0, len(message)) + message)
        try:
            while left:
                size = min(len(left), 16384, *self.windows.values())
                if size <= 0:
                    self.take_frame()
                    continue
                self.frame(DATA, 0, 1, left[:size])
                left = left[size:]
                self.windows = {key: value - size for key, value in self.windows.items()}
            while len(self.received) < 5 + int.from_bytes(self.received[1:5], "big"):
                self.take_frame()
        except ConnectionError:
            return None
        answer, self.received = self.received[5:], b""
        return answer

    def greet(self, secret):
        welcome = self.ask(field(1, 1) + field(2, b"mine"))
        theirs = welcome[4:68]
        return self.ask(field(1, hmac.digest(secret, b"client mine" + theirs, hashlib.sha256)))
