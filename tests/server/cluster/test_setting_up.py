import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest

from benchmarks.backends import PASSWORD, free_port
from gameserver.codecs.gomokujson import notices, requests
from gameserver.framework.config import make_plan
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage import sql
from gameserver.framework.storage.postgres import PostgresStore
from gameserver.framework.storage.sql import ownership
from tests.framework.lobby.test_rooms import FORMAT_3
from tests.server.daemon.test_keeping_data import FORMATS
from tests.server.daemon.test_starting import refusal, twistd
from tests.support.daemon import all_listeners, run_cli
from tests.support.needs import ROOT
from tests.support.tables import gomoku_user, native_guest

pytestmark = pytest.mark.long


@pytest.mark.parametrize("dump", FORMATS, ids=lambda path: path.stem)
def test_migration_copies_everything_and_a_running_match_resumes(cluster, stack, tmp_path, dump):
    (tmp_path / "old").mkdir()
    old = stack.enter_context(closing(sqlite3.connect(tmp_path / "old/gameserver.db")))
    old.executescript(dump.read_text())
    (tmp_path / "cluster.toml").write_text(cluster.config)
    command = "migrate", "--config", tmp_path / "cluster.toml", "--data", tmp_path / "old"
    assert "Copied 5 matches and 2 accounts." in run_cli(*command).stdout
    assert "holds accounts or matches already" in run_cli(*command).stderr
    with closing(PostgresStore(cluster.database).connect()) as new:
        for match in sql.list_matches(old, 10):
            assert sql.load_match(new, match.id) == sql.load_match(old, match.id)

    node = cluster.add_node()
    user = gomoku_user(stack, node, "玩家1")
    assert user.wait_for(notices.Announcement).msg == "Finals at noon"
    assert user.ask(requests.Drop(x=2, y=0), notices.Dropped).step == 3
    newcomer = gomoku_user(stack, node, "newcomer")
    assert newcomer.user_id == 3
    assert newcomer.ask(requests.CreateRoom(), notices.JoinedRoom).roomId > 4
    assert "Tõnu" in node.fetch("/api/leaderboard/gomoku")[1].decode()


@pytest.mark.parametrize(
    ("redis", "database"),
    [
        (f"redis://:{PASSWORD}@x@host", "postgresql://host/db"),
        (f"redis://:x/{PASSWORD}@host", "postgresql://host/db"),
        (f"redis://:{PASSWORD}", "postgresql://host/db"),
        ("redis://host", f"postgresql://me:x@{PASSWORD}@host/db"),
        ("redis://host", f"host=x password={PASSWORD}"),
    ],
)
def test_mistyped_url_is_refused_without_being_quoted(tmp_path, redis, database):
    (tmp_path / "c.toml").write_text(f'[cluster]\nredis = "{redis}"\ndatabase = "{database}"')
    with pytest.raises(ConfigError, match="write it as") as error:
        make_plan(tmp_path / "c.toml")
    assert PASSWORD not in str(error.value)


@pytest.mark.parametrize("password", [PASSWORD, f"{PASSWORD}%zz"])
def test_unusable_database_is_one_line_without_its_password(tmp_path, password):
    url = f"postgresql://me:{password}@127.0.0.1:{free_port()}/db"
    line = refusal(
        twistd(tmp_path, f'[cluster]\nredis = "redis://127.0.0.1"\ndatabase = "{url}"\n')
    )
    assert PASSWORD not in line


def test_single_node_imports_nothing_of_the_cluster(tmp_path):
    (tmp_path / "c.toml").write_text(all_listeners())
    script = """
import os, sys
from pathlib import Path
from gameserver.server.daemon.service import Daemon
from gameserver.framework.config import make_plan
daemon = Daemon(make_plan(Path("c.toml")))
daemon.prepare()
daemon.startService()
print([name for name in sys.modules if any(w in name for w in ("cluster", "psycopg", "redisapi"))])
sys.stdout.flush()
os._exit(0)
"""
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stdout == "[]\n", run


def test_the_examples_balancer_points_at_the_examples_nodes():
    folder = ROOT / "examples/cluster"
    plans = [make_plan(folder / f"node{n}.toml") for n in (1, 2)]
    ports = {each.endpoint.split(":")[-2] for plan in plans for each in plan.listeners}
    assert (
        set(re.findall(r"server \w+ [\d.]+:(\d+)", (folder / "haproxy.cfg").read_text())) == ports
    )


def test_a_clusters_store_of_format_3_is_upgraded_in_place(cluster, stack):
    """The dump is SQLite's, so a few of its words are changed."""
    script = FORMAT_3.read_text().replace(" WITHOUT ROWID", "")
    script = script.replace("INTEGER PRIMARY KEY AUTOINCREMENT", "BIGSERIAL PRIMARY KEY")
    script = re.sub(r'(INSERT INTO "matches" VALUES\(.*?,\d+),(\d),(\d),', r"\1,'\2','\3',", script)
    script = re.sub(r".*sqlite_sequence.*", "", script)
    with closing(psycopg.connect(cluster.database, autocommit=True)) as db:
        db.execute(script)
        ownership.create(db)
        db.execute("CREATE TABLE owners (room BIGINT PRIMARY KEY)")
    node = cluster.add_node()
    scene = native_guest(stack, node, "?", secret="Bo").welcome.scene
    assert (len(scene.history), [each.name for each in scene.room.members]) == (1, ["Bo", "Ada"])
    assert native_guest(stack, node, "?", secret="host").my_rooms()[0].name == "Ours"
