"""Serve a learner over TCP, with a thread for each client."""

import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from mbsp.classify.timbl.flags import Flags
from mbsp.classify.timbl.learner import Learner
from mbsp.classify.timbl.output import LineWriter
from mbsp.classify.timbl.protocol import GREETING, Conversation, error
from mbsp.errors import SettingsError

MAX_LINE = 2**20
READ_SIZE = 2**16
MAX_CELLS = 2**22  # lines times features that are parsed at once
BUSY = b"Maximum connections exceeded.\ntry again later...\n"


class Server(ThreadingTCPServer):
    allow_reuse_address = os.name != "nt"  # On Windows it would let two servers share a port.
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, learner: Learner, flags: Flags) -> None:
        self.writer, self.flags = LineWriter(learner, flags), flags
        self.seats = threading.Semaphore(flags.integer("-C", 10))
        host, port = flags.get("--host") or "127.0.0.1", flags.integer("-S", least=0)
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        if flags.get("--daemonize", "no").lower() not in ("no", "false"):
            raise SettingsError("--daemonize takes only no. Use & or a service manager.")
        try:
            super().__init__((host, port), _Client)
        except (OSError, OverflowError) as problem:
            cause = getattr(problem, "strerror", None) or "a port is at most 65535"
            raise SettingsError(f"cannot listen on {host}, port {port}: {cause}.") from None


class _Client(BaseRequestHandler):
    server: Server

    def handle(self) -> None:
        with suppress(ConnectionError, TimeoutError):  # A client may leave at any time.
            # The wait lets a client reconnect before its last connection has been seen to close.
            if not self.server.seats.acquire(timeout=0.1):
                self.request.sendall(BUSY)
                return
            try:
                self._converse(self.request)
            finally:
                self.server.seats.release()

    def _converse(self, client: socket.socket) -> None:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
        client.sendall(GREETING)
        conversation, rest = Conversation(self.server.writer, self.server.flags), bytearray()
        step = MAX_CELLS // self.server.writer.learner.reader.layout.n_features
        while not conversation.ended:
            data = client.recv(READ_SIZE)
            first, *lines = data.split(b"\n")
            rest += first
            if len(rest) > MAX_LINE:
                client.sendall(error(f"a line is longer than {MAX_LINE:,} bytes."))
                return
            if lines:
                lines, rest = [bytes(rest), *lines[:-1]], bytearray(lines[-1])
            elif not data:
                lines = [bytes(rest), b""]  # An empty line ends the conversation too.
            for start in range(0, len(lines), step):
                for reply in () if conversation.ended else conversation.replies(lines[start : start + step]):
                    client.sendall(reply)


def serve(learner: Learner, flags: Flags, show: Callable[[str], None]) -> None:
    with Server(learner, flags) as server:
        host, port = server.socket.getsockname()[:2]
        show(f"Listening on {host}, port {port}")
        server.serve_forever()
