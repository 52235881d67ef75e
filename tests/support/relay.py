"""A TCP relay on loopback with an address that lasts, whose connections a test can cut."""

import socket
import threading
from contextlib import suppress


class Relay:
    """`upstream` gives the address to connect to. It is asked anew for each connection."""

    def __init__(self, upstream):
        self.is_down = False
        self._upstream = upstream
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self._trap = None
        self.url = "http://{}:{}".format(*self._listener.getsockname())

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def cut(self):
        sockets, self._sockets = self._sockets, []
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def cut_at_next(self, kind):
        """The next "request", or the next "answer" of ok, is lost with every connection."""
        self._trap = kind

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                try:
                    if self.is_down:
                        raise ConnectionRefusedError
                    server = socket.create_connection(self._upstream())
                except OSError:
                    client.close()
                    continue
                self._sockets += client, server
                for args in (client, server, "request"), (server, client, "answer"):
                    args[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    threading.Thread(target=self._pump, args=args, daemon=True).start()

    def _pump(self, source, target, kind):
        with suppress(OSError):
            while data := source.recv(65536):
                if self._trap == kind and (kind == "request" or b'"ok"' in data):
                    self._trap = None
                    self.cut()
                    return
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
