"""Real Redis and PostgreSQL servers on loopback, for the benchmark and the tests of a cluster."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import SystemRandom
from typing import Self

PASSWORD = "s3cret-pa55"

_START_TIME = 60


def free_port() -> int:
    """Below the ports that Linux hands out, so that it stays free while its server restarts."""
    for port in SystemRandom().sample(range(20_000, 32_000), 100):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is free")


def postgres_program(name: str) -> str | None:
    """Debian keeps them off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(found[-1]) if found else shutil.which(name)


class Backend(ABC):
    stop_signal = signal.SIGKILL
    user: str | None = None

    def __init__(self) -> None:
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="gameserver-"))

    @abstractmethod
    def command(self) -> list[str]: ...

    def is_ready(self) -> bool:
        with socket.socket() as sock:
            return sock.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self) -> None:
        log, deadline = self.folder / "log", time.monotonic() + _START_TIME
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=output, stderr=output
            )
        while not self.is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise OSError(f"{type(self).__name__} did not start:\n{log.read_text()}")
            time.sleep(0.02)

    def stop(self) -> None:
        self.process.send_signal(self.stop_signal)
        self.process.wait(30)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)


class Redis(Backend):
    """It stores nothing, so it starts empty each time."""

    @property
    def url(self) -> str:
        return f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"

    def command(self) -> list[str]:
        options = f"--port {self.port} --bind 127.0.0.1 --requirepass {PASSWORD} --save"
        return ["redis-server", *options.split(), ""]

    def tell(self, *command: str) -> None:
        cli = ["redis-cli", "-p", str(self.port), "--no-auth-warning", "-a", PASSWORD, *command]
        subprocess.run(cli, capture_output=True, check=True)


class Postgres(Backend):
    stop_signal = signal.SIGQUIT  # with no goodbye, as in a crash
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self) -> None:
        super().__init__()
        self._names = count()
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        options = "-U gameserver -E UTF8 --no-locale -A scram-sha-256 --no-sync --pwfile=password"
        initdb = _call("initdb", f"-D data {options}")
        subprocess.run(initdb, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self) -> list[str]:
        return _call("postgres", f"-D data -p {self.port} -h 127.0.0.1 -c unix_socket_directories=")

    def is_ready(self) -> bool:
        return not subprocess.run(_call("pg_isready", f"-q -h 127.0.0.1 -p {self.port}")).returncode

    def new_database(self, options: str = "") -> str:
        """Gives its URL. The options are those of `createdb`."""
        server = f"postgresql://gameserver:{PASSWORD}@127.0.0.1:{self.port}"
        name = f"games{next(self._names)}"
        create = _call("createdb", f"--maintenance-db={server}/postgres {options} {name}")
        subprocess.run(create, check=True, capture_output=True)
        return f"{server}/{name}"


class PgBouncer(Backend):
    """In transaction mode, with fewer sessions than it has clients."""

    user = Postgres.user

    def __init__(self, server: Postgres) -> None:
        super().__init__()
        (self.folder / "users").write_text(f'"gameserver" "{PASSWORD}"')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 2\n"
        )
        if self.user:
            shutil.chown(self.folder, self.user)

    def command(self) -> list[str]:
        return ["pgbouncer", "pgbouncer.ini"]


def cluster_table(redis: Redis, database: str) -> str:
    return f'[cluster]\nredis = "{redis.url}"\ndatabase = "{database}"\n'


def _call(program: str, arguments: str) -> list[str]:
    return [postgres_program(program) or program, *arguments.split()]
