"""Who a client is: its address, behind any proxies that the operator trusts."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Networks = Sequence[IPv4Network | IPv6Network]

THIS_MACHINE: Networks = (IPv4Network("127.0.0.1"), IPv6Network("::1"))


def address_of(host: str) -> IPv4Address | IPv6Address:
    """A Unix socket, which has no host, counts as loopback. Raises `ValueError`."""
    address = ip_address(host or "127.0.0.1")
    return getattr(address, "ipv4_mapped", None) or address


def is_among(host: str, networks: Networks) -> bool:
    return any(address_of(host) in network for network in networks)


def source_of(host: str) -> str:
    """Whom a host's costs are charged to. With IPv6, one subscriber has a whole /64."""
    address = address_of(host)
    if address.version == 4 or address.is_loopback:
        return str(address)
    return str(IPv6Network((int(address), 64), strict=False))


def forwarded_client(proxy: str, forwarded_for: str, trusted: Networks) -> str:
    """Each proxy appends its own peer, so all before the last untrusted one may be made up."""
    client = proxy
    for hop in map(str.strip, reversed(forwarded_for.split(","))):
        if hop.startswith("["):
            hop = hop[1:].partition("]")[0]
        elif hop.count(":") == 1:
            hop = hop.partition(":")[0]
        try:
            client = str(ip_address(hop))
        except ValueError:
            break
        if not is_among(client, trusted):
            break
    return client
