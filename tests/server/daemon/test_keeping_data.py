import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.client import GomokuJsonClient
from gameserver.codecs.native.notices import Ok
from gameserver.codecs.native.requests import Chat
from gameserver.framework.plugins import Plugins
from gameserver.framework.rules.referee import Referee
from gameserver.framework.storage import sql
from gameserver.framework.wire.client import UnexpectedMessage
from tests.support.daemon import Daemon, all_listeners, eventually, listen, run_cli
from tests.support.tables import gomoku_pair, gomoku_user, native_guest, xml_pair

FORMATS = [Path(__file__).with_name(f"format_{number}.sql") for number in (1, 2)]


def test_backup_of_a_live_store_restores(daemon, stack, tmp_path):
    first, _ = xml_pair(stack, daemon)
    first.move([3])
    copy = tmp_path / "copy.db"
    assert run_cli("backup", copy, "--data", daemon.data).returncode == 0
    assert "exists already" in run_cli("backup", copy, "--data", daemon.data).stderr
    assert copy.stat().st_mode & 0o077 == 0
    restored = Daemon(tmp_path / "restored")
    assert run_cli("restore", copy, "--data", restored.data).returncode == 0
    with restored:
        assert restored.match_of(first.name, over=False)["actions"][0]["args"] == {"direction": 3}


def test_operator_deletes_a_match_and_an_account(daemon, stack):
    def delete(*args):
        return run_cli("delete", *args, "--data", daemon.data)

    black, white = gomoku_pair(stack, daemon)
    match = daemon.match_of(black.name, over=False)["id"]
    assert "is running" in delete("match", match).stderr
    black.ask(requests.ConcedeDefeat(), notices.ChessEnd)
    assert delete("account", black.name).returncode == 0
    assert daemon.get(f"/api/matches/{match}")["players"] == ["(deleted)", white.name]
    with GomokuJsonClient(daemon["gomokujson"]) as client, pytest.raises(UnexpectedMessage):
        client.resume(black.name, black.uuid)
    assert gomoku_user(stack, daemon, black.name).user_id > white.user_id
    assert delete("match", match).returncode == 0
    assert daemon.fetch(f"/api/matches/{match}")[0] == 404
    assert "There is no match" in delete("match", match).stderr


def test_matches_are_kept_as_long_as_configured_once_they_are_over(start_daemon, stack):
    daemon = start_daemon("keep_matches = 0.2\n" + all_listeners())
    (running, _), (leaver, _) = xml_pair(stack, daemon), xml_pair(stack, daemon)
    leaver.close()
    eventually(lambda: len(daemon.get("/api/matches")["matches"]) == 1)
    assert daemon.get("/api/matches")["matches"][0]["players"][0] == running.name


@pytest.mark.parametrize("dump", FORMATS, ids=lambda path: path.stem)
def test_every_format_opens_whole(tmp_path, stack, dump):
    """Every later release must pass this with the fixtures as they are."""
    daemon = Daemon(tmp_path)
    daemon.data.mkdir()
    with closing(sqlite3.connect(daemon.data / "gameserver.db")) as db:
        db.executescript(dump.read_text())
    stack.enter_context(daemon)
    matches = [daemon.get(f"/api/matches/{m['id']}") for m in daemon.get("/api/matches")["matches"]]
    assert [
        (m["game"], m["players"], m["reason"], m["winner"], len(m["actions"])) for m in matches
    ] == [
        ("gomoku", ["玩家1", "Tõnu"], None, None, 2),
        ("gomoku", ["Tõnu", "玩家1"], "resigned", "Tõnu", 1),
        ("coin_race", ["🐢", "late"], "score", "late", 4),
        ("maze", ["admin", "racer"], "win", "racer", 2),
        ("paper_soccer", ["Żółw <&>", "other"], "win", "Żółw <&>", 6),
    ]
    user = gomoku_user(stack, daemon, "Tõnu")
    assert user.wait_for(notices.Announcement).msg == "Finals at noon"
    assert user.wait_for(notices.Chessboard).info == "21".ljust(225, "0")
    assert user.ask(requests.GetUserInfo(), notices.UserInfo).winningRat == 100
    games = Plugins.load().games
    with closing(sqlite3.connect(daemon.data / "gameserver.db")) as db:
        for stored in (sql.load_match(db, match["id"]) for match in matches):
            replayed = Referee.replay(games[stored.summary.game], stored.opening, stored.entries)
            assert replayed.position.outcome == stored.summary.outcome


def test_the_name_of_a_deleted_account_that_sat_in_a_waiting_room_is_in_no_file(
    start_daemon, stack
):
    daemon = start_daemon(listen("web"))
    host = native_guest(stack, daemon, "Host")
    member = native_guest(stack, daemon, "Wilhelmina", password="long enough", create=True)
    scene = host.create_room("gomoku", listed=False)
    member.join(scene.room.id, scene.key)
    member.ask(Chat(text="Wilhelmina is here"), Ok)

    def files_with_the_name():
        files = [each for each in daemon.data.iterdir() if each.is_file()]
        return [each.name for each in files if b"helmina" in each.read_bytes().lower()]

    assert files_with_the_name()
    assert run_cli("delete", "account", "Wilhelmina", cwd=daemon.folder).returncode == 0
    eventually(lambda: len(host.look().room.members) == 1)
    assert files_with_the_name() == []
