"""A TCP relay on loopback, which stands for the network between the service and its database."""

import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress


class _Forwarding(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as target:
            answers = threading.Thread(target=self._forward, args=[target, self.request], daemon=True)
            answers.start()
            self._forward(self.request, target)
            answers.join()

    def _forward(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 20):
                self.server.is_open.wait()
                time.sleep(self.server.round_trip_seconds / 2)
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, target_port, round_trip_seconds=0.0):
        super().__init__(("127.0.0.1", 0), _Forwarding)
        self.port = self.server_address[1]
        self.target_port, self.round_trip_seconds = target_port, round_trip_seconds
        self.is_open = threading.Event()
        self.is_open.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def before(self, url):
        """The URL that reaches the same database through the relay."""
        return url.replace(f":{self.target_port}/", f":{self.port}/")

    @contextmanager
    def stalled(self):
        """Connections stay open, and new ones are accepted, but nothing gets through."""
        self.is_open.clear()
        try:
            yield
        finally:
            self.is_open.set()
