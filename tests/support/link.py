"""A link to a port on loopback that delays what it carries, and can hold it back."""

import socket
import threading
import time
from contextlib import suppress
from math import inf
from queue import SimpleQueue


class Link:
    """Each way takes `delay` seconds. After `holds_after` bytes, it waits for `is_open`."""

    def __init__(self, address, delay=0.0, holds_after=inf):
        self.is_open = threading.Event()
        self._far, self._delay, self._left = address, delay, holds_after
        self._sockets = [socket.create_server(("127.0.0.1", 0))]
        self.address = self._sockets[0].getsockname()
        self.url = "http://{}:{}".format(*self.address)

    def __enter__(self):
        _start(self._accept)
        return self

    def __exit__(self, *exception):
        self.is_open.set()
        for each in self._sockets:
            with suppress(OSError), each:
                each.shutdown(socket.SHUT_RDWR)

    def hold(self):
        """Carry nothing more until `is_open` is set, as a network that has gone silent."""
        self.is_open.clear()
        self._left = -1

    def cut(self):
        """Close the connections that there are. New ones can be made."""
        for each in self._sockets[1:]:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        while True:
            ends = self._sockets[0].accept()[0], socket.create_connection(self._far)
            self._sockets += ends
            for source, sink in ends, ends[::-1]:
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                _start(self._read, source, queue := SimpleQueue())
                _start(self._write, sink, queue)

    def _read(self, source, queue):
        try:
            while data := source.recv(65536):
                queue.put((time.monotonic() + self._delay, data))
        finally:
            queue.put(None)

    def _write(self, sink, queue):
        for due, data in iter(queue.get, None):
            time.sleep(max(0, due - time.monotonic()))
            self._left -= len(data)
            if self._left < 0:
                self.is_open.wait()
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def _start(work, *args):
    def until_closed():
        with suppress(OSError):
            work(*args)

    threading.Thread(target=until_closed, daemon=True).start()
