"""Real Redis and PostgreSQL servers on loopback, for the tests and the benchmark of a cluster."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

from tests.support.daemon import eventually

PASSWORD = "s3cret-pa55"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as sock:
        return sock.getsockname()[1]


def postgres_programs():
    """Debian keeps them off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).parent


class Server:
    stop_signal = signal.SIGKILL
    user = None

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="gameserver-test-"))
        self.process = None

    def start(self):
        with (self.folder / "log").open("ab") as log:
            options = {"cwd": self.folder, "user": self.user, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(self.command(), **options)
        eventually(lambda: self.process.poll() is not None or self.is_ready(), 60)
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(30)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)


class Redis(Server):
    """It stores nothing, so it starts empty each time."""

    def command(self):
        options = {"port": self.port, "bind": "127.0.0.1", "save": "", "requirepass": PASSWORD}
        return ["redis-server", *(str(w) for k, v in options.items() for w in (f"--{k}", v))]

    def is_ready(self):
        with socket.socket() as sock:
            return sock.connect_ex(("127.0.0.1", self.port)) == 0

    def ask(self, *command):
        cli = ["redis-cli", "-p", str(self.port), "--no-auth-warning", "-a", PASSWORD, *command]
        return subprocess.run(cli, capture_output=True, text=True, check=True).stdout

    @property
    def url(self):
        return f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"


class Postgres(Server):
    stop_signal = signal.SIGQUIT  # with no goodbye, as in a crash
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self):
        super().__init__()
        self._names = count()
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        options = "-D data -U gameserver -E UTF8 --no-locale -A scram-sha-256 --no-sync"
        initdb = [postgres_programs() / "initdb", *options.split(), "--pwfile=password"]
        subprocess.run(initdb, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        options = f"-D data -p {self.port} -h 127.0.0.1 -c unix_socket_directories="
        return [postgres_programs() / "postgres", *options.split()]

    def is_ready(self):
        probe = [postgres_programs() / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        return subprocess.run(probe).returncode == 0

    def url(self, database):
        return f"postgresql://gameserver:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test{next(self._names)}"
        create = [
            postgres_programs() / "psql",
            self.url("postgres"),
            "-c",
            f"CREATE DATABASE {name}",
        ]
        subprocess.run(create, check=True, capture_output=True)
        return self.url(name)


def cluster_table(redis, database):
    return f'[cluster]\nredis = "{redis.url}"\ndatabase = "{database}"\n'
