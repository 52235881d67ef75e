"""Every bound on what clients may ask of the daemon: the `[limits]` table."""

from pydantic import Field

from gameserver.framework.settings import Count, Seconds, Settings

KIB = 1024
MAX_NAME = 64


class Limits(Settings):
    message_bytes: Count = 128 * KIB
    nesting: Count = 32
    chat_length: Count = 1000
    chat_bytes_per_second: Count = 64 * KIB
    messages_per_second: Count = 5000
    cpu_per_address: float = Field(default=0.5, ge=0.01, le=1, strict=True)
    backlog_bytes: Count = 4096 * KIB
    backlog_bytes_per_address: Count = 64 * 1024 * KIB
    backlog_bytes_in_all: Count = 256 * 1024 * KIB

    greeting_time: Seconds = 10
    proxy_idle_time: Seconds = 620  # the most patient balancers keep a connection for 600 s
    message_time: Seconds = 30
    keepalive: Seconds = 60
    rule_time: Seconds = 1
    call_time: Seconds = 30
    call_bytes: Count = 256 * KIB
    calls_at_once: Count = 64

    connections: Count = 20_000
    connections_per_address: Count = 500
    rooms: Count = 20_000

    waiting_hashes: Count = 500
    wrong_passwords: Count = 10
    wrong_codes: Count = 20
    new_accounts_per_address: Count = 1000
    rooms_per_address: Count = 500
    new_bots_per_address: Count = 20
