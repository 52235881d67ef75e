"""What a room's owner stored beside the match, and died before telling."""

import signal
from contextlib import closing, contextmanager, suppress

import pytest

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import Refused
from gameserver.framework.storage.postgres import PostgresStore
from tests.support.daemon import eventually
from tests.support.tables import native_guest

pytestmark = pytest.mark.long


@contextmanager
def redis_goes_before_the_commit(cluster):
    """So only the owner's own players hear of the next change to a room."""
    with closing(PostgresStore(cluster.database).connect()) as db:
        db.execute("BEGIN")
        db.execute("LOCK TABLE rooms IN SHARE MODE")
        yield
        eventually(lambda: db.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchall())
        cluster.redis.stop()


def lose(cluster, owner):
    owner.stop(signal.SIGKILL)
    cluster.redis.start()


def news_until_now(client):
    """With any answers that were due."""
    client.send(requests.Plain(type="look"))
    news = []
    while not isinstance(notice := client.receive(), notices.SceneShown):
        news.append(notice)
    return news


def told(client):
    """Who is away for the moment depends on who finds the new owner first."""
    words = []
    for each in news_until_now(client):
        if isinstance(each, notices.Chat):
            words.append(f"{each.player.name}: {each.text}")
        elif isinstance(each, notices.Undo):
            words.append(f"{each.player.name} {each.type}")
        elif not isinstance(each, notices.RoomChanged):
            words.append(each.type)
        elif each.change not in ("away", "returned"):
            words.append(f"{each.player.name} {each.change}")
    return words


def unlisted_room(stack, owner, game, guests):
    """Ada opens it on the owner. Its seats are kept while it waits."""
    ada = native_guest(stack, owner, "Ada")
    scene = ada.create_room(game, listed=False)
    for guest in guests:
        eventually(lambda guest=guest: has_joined(guest, scene))
    return ada, scene


def has_joined(guest, scene):
    with suppress(Refused):
        return guest.join(scene.room.id, scene.key)


def duel(stack, cluster):
    """Both players are on the other node, and Bo has moved."""
    owner, other = cluster.pair()
    bo, cy = (native_guest(stack, other, name) for name in ("Bo", "Cy"))
    ada, scene = unlisted_room(stack, owner, "gomoku", [bo])
    ada.do("leave")
    cy.join(scene.room.id, scene.key)
    bo.do("ready"), cy.do("ready")
    bo.wait_for(notices.Started)
    bo.act("place", x=7, y=7)
    return owner, bo, cy


def stored_rooms(cluster):
    with closing(PostgresStore(cluster.database).connect()) as db:
        return str(db.execute("SELECT state FROM rooms").fetchall())


def test_chat_is_stored_once_and_told_once(cluster, stack):
    owner, bo, cy = duel(stack, cluster)
    bo.ask(requests.Chat(text="Go"), notices.Ok)
    cy.ask(requests.Chat(text="Wait"), notices.Ok)
    told(bo), told(cy)
    with redis_goes_before_the_commit(cluster):
        bo.send(requests.Chat(text="Go"))
    eventually(lambda: stored_rooms(cluster).count('"text":"Go"') == 2)
    lose(cluster, owner)
    assert (told(bo), told(cy)) == (["ok", "Bo: Go"], ["Bo: Go"])
    assert [line.text for line in cy.look().chat] == ["Go", "Wait", "Go"]


def test_chat_that_was_not_stored_is_sent_again(cluster, stack):
    owner, bo, cy = duel(stack, cluster)
    bo.ask(requests.Chat(text="Go"), notices.Ok)
    told(bo), told(cy)
    owner.stop(signal.SIGKILL)
    bo.ask(requests.Chat(text="Go"), notices.Ok)
    assert (told(bo), told(cy)) == (["Bo: Go"], ["Bo: Go"])


def test_undo_offer_reaches_the_opponent(cluster, stack):
    owner, bo, cy = duel(stack, cluster)
    told(bo), told(cy)
    with redis_goes_before_the_commit(cluster):
        bo.send(requests.Plain(type="undo"))
    eventually(lambda: '"asker"' in stored_rooms(cluster))
    lose(cluster, owner)
    assert (told(bo), told(cy)) == (["ok", "Bo undo_asked"], ["Bo undo_asked"])
    cy.ask(requests.AnswerUndo(agree=True), notices.Ok)
    assert bo.wait_for(notices.Recorded).entry.kind == "undone"


def test_declined_undo_reaches_the_asker(cluster, stack):
    owner, bo, cy = duel(stack, cluster)
    bo.do("undo")
    told(bo), told(cy)
    with redis_goes_before_the_commit(cluster):
        cy.send(requests.AnswerUndo(agree=False))
    eventually(lambda: '"asker"' not in stored_rooms(cluster))
    lose(cluster, owner)
    assert (told(bo), told(cy)) == (["Bo undo_declined"], ["ok", "Bo undo_declined"])


def test_departures_joins_and_readiness_are_told(cluster, stack):
    owner, other = cluster.pair()
    bo, cy = (native_guest(stack, other, name) for name in ("Bo", "Cy"))
    ada, scene = unlisted_room(stack, owner, "maze", [bo, cy])
    told(bo), told(cy)
    with redis_goes_before_the_commit(cluster):
        cy.send(requests.Plain(type="leave"))
    ada.do("ready")
    native_guest(stack, owner, "Di").join(scene.room.id, scene.key)
    lose(cluster, owner)
    assert told(bo) == ["Cy left", "Ada ready", "Di joined"]
    assert isinstance(cy.wait_for(notices.Answer), notices.Ok)
    left = cy.wait_for(notices.RoomChanged)
    assert (left.change, left.player.name) == ("left", "Cy")


def test_kick_is_answered_and_told_as_a_kick(cluster, stack):
    owner, other = cluster.pair()
    bo = native_guest(stack, other, "Bo")
    ada, scene = unlisted_room(stack, owner, "maze", [bo])
    ada.do("leave")
    ada.join(scene.room.id, scene.key)
    told(bo)
    with redis_goes_before_the_commit(cluster):
        bo.send(requests.Kick(player=ada.welcome.player.id))
    eventually(lambda: '"Ada"' not in stored_rooms(cluster))
    lose(cluster, owner)
    assert told(bo) == ["ok", "Ada kicked"]


def test_readiness_is_told_before_the_match_that_it_started(cluster, stack):
    owner, other = cluster.pair()
    bo = native_guest(stack, other, "Bo")
    ada, _ = unlisted_room(stack, owner, "gomoku", [bo])
    ada.do("ready")
    told(bo)
    with redis_goes_before_the_commit(cluster):
        bo.send(requests.Plain(type="ready"))
    ada.wait_for(notices.Started)
    ada.act("place", x=7, y=7)
    ada.ask(requests.Chat(text="Go"), notices.Ok)
    lose(cluster, owner)
    assert told(bo) == ["ok", "Bo ready", "started", "entry", "Ada: Go"]
