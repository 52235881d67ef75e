"""What is asked of the operating system's sockets."""

import resource
import socket

from twisted.internet.interfaces import ITransport

_PROBES = 4
_UNSENT = 128 * 1024  # or the kernel would hold megabytes for each peer that does not read


def raise_file_limit() -> int:
    """Allow this process as many sockets as it may have, and say how many that is."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft := hard, hard))
    return soft


def plain_socket(transport: ITransport) -> socket.socket | None:
    """The socket behind a transport, unless TLS or a test double stands in between."""
    handle = getattr(transport, "getHandle", lambda: None)()
    return handle if isinstance(handle, socket.socket) else None


def tune(transport: ITransport, keepalive: float) -> None:
    """Send without delay, and give up on a peer that has not answered for `keepalive` seconds."""
    sock = plain_socket(getattr(transport, "transport", transport))
    if sock is None or sock.family not in (socket.AF_INET, socket.AF_INET6):
        return
    half = min(max(1, int(keepalive / 2)), 32767)
    options = {
        "TCP_NODELAY": 1,
        "TCP_NOTSENT_LOWAT": _UNSENT,
        "TCP_KEEPIDLE": half,
        "TCP_KEEPINTVL": max(1, half // _PROBES),
        "TCP_KEEPCNT": _PROBES,
        "TCP_USER_TIMEOUT": 2000 * half,
    }
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in options.items():
        if hasattr(socket, name):  # only Linux has them all
            sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
