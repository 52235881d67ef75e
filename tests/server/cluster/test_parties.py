"""Codes, screens, chosen seats and the inbox, across nodes and across stores."""

import json
import signal

import pytest

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import Refused
from tests.server.cluster.test_room_changes import (
    lose,
    redis_goes_before_the_commit,
    stored_rooms,
    told,
)
from tests.support.daemon import Daemon, eventually, listen, run_cli
from tests.support.matches import request
from tests.support.tables import native_guest

pytestmark = pytest.mark.long

SLOW = {"time_control": {"per_move": 24 * 3600}}


def account(stack, node, name):
    return native_guest(stack, node, name, password="a long one", create=True, tabs=True)


def won_while_bo_was_away(stack, adas_node, bos_node):
    """Ada, who is in no room, and the match's id."""
    ada, bo = account(stack, adas_node, "Ada"), account(stack, bos_node, "Bo")
    ada.quick_match("gomoku", seat=1, **SLOW), bo.quick_match("gomoku", **SLOW)
    assert ada.wait_for(notices.Started).seat == 1
    bo.close()
    assert ada.wait_for(notices.RoomChanged).change == "away"
    ada.do("resign")
    return ada, ada.wait_for(notices.Ended).match.id


@pytest.mark.parametrize("is_running", [False, True])
@pytest.mark.parametrize("is_screen_with_the_room", [False, True])
def test_a_party_follows_its_room_when_its_node_is_killed(
    cluster, stack, is_running, is_screen_with_the_room
):
    owner, other = cluster.pair()
    screen = native_guest(stack, owner, "TV")
    code = screen.create_room("gomoku", play=False, code=True, listed=False).code
    secret = screen.welcome.secret
    ada, bo = (native_guest(stack, other, name) for name in ("Ada", "Bo"))
    ada.join_by_code(code), bo.join_by_code(code, seat=0)
    if not is_screen_with_the_room:
        screen = native_guest(stack, other, "TV", secret=secret)
    if is_running:
        screen.do("start")

    owner.stop(signal.SIGKILL)

    if is_screen_with_the_room:
        screen = native_guest(stack, other, "TV", secret=secret)
    assert (screen.look().code, screen.look().room.screen.name) == (code, "TV")
    eventually(lambda: all(each.present for each in screen.look().room.members))
    if not is_running:
        screen.do("start")
    bo.act("place", x=7, y=7)
    assert screen.wait_for(notices.Recorded).player == bo.welcome.player.id
    with pytest.raises(Refused, match="A match is running"):
        native_guest(stack, other, "Cy").join_by_code(code)
    screen.do("leave")
    assert ada.wait_for(notices.Farewell).type == "closed"
    with pytest.raises(Refused, match="No room has that code"):
        ada.join_by_code(code)


def test_a_screen_watches_two_bots_of_another_node(cluster, stack):
    owner, other = cluster.pair()
    screen = native_guest(stack, owner, "TV")
    room = screen.create_room("gomoku", play=False).room.id
    order = json.dumps({"room": room, "secret": screen.welcome.secret, "opponent": "easy"})
    for _ in range(2):
        eventually(lambda: request(f"{other.url}/api/bots", order.encode())[0] == 202)
    eventually(lambda: len(screen.look().room.members) == 2)
    screen.do("start")
    assert {screen.wait_for(notices.Recorded).entry.seat for _ in range(6)} == {0, 1}


def test_a_result_a_rematch_and_its_refusal_cross_nodes(cluster, stack):
    one, other = cluster.pair()
    ada, match = won_while_bo_was_away(stack, one, other)
    bo = account(stack, other, "Bo")
    assert [each.match for each in bo.inbox().results] == [match]
    bo.ask(requests.Seen(match=match), notices.Ok)
    room = ada.ask(requests.Rematch(match=match), notices.SceneShown).scene.room.id
    assert bo.wait_for(notices.Invited).room.id == room
    assert ([each.id for each in bo.inbox().rematches], bo.inbox().results) == ([room], ())
    bo.watch(room), bo.do("decline"), bo.do("leave")
    assert told(ada)[-1] == "Bo declined"
    assert [each.marks for each in account(stack, other, "Ada").my_rooms()] == [
        ("rematch_declined",)
    ]
    assert bo.inbox().rematches == ()
    bo.join(room)
    assert ada.wait_for(notices.Started).seat == 1


def test_a_refusal_that_a_dying_node_stored_is_told(cluster, stack):
    owner, other = cluster.pair()
    ada, match = won_while_bo_was_away(stack, owner, other)
    room = ada.ask(requests.Rematch(match=match), notices.SceneShown).scene.room.id
    ada, bo = account(stack, other, "Ada"), account(stack, other, "Bo")
    ada.join(room), bo.watch(room), told(ada)
    with redis_goes_before_the_commit(cluster):
        bo.send(requests.Plain(type="decline"))
    eventually(lambda: "declined" in stored_rooms(cluster))
    lose(cluster, owner)
    assert told(ada) == ["Bo declined"]


def test_codes_offers_and_results_outlast_a_backup_and_a_move_to_postgres(cluster, stack, tmp_path):
    alone = stack.enter_context(Daemon(tmp_path / "alone", listen("web")))
    code = native_guest(stack, alone, "TV").create_room("gomoku", play=False, code=True).code
    ada, match = won_while_bo_was_away(stack, alone, alone)
    ada.ask(requests.Rematch(match=match), notices.SceneShown)
    copy, data, config = tmp_path / "copy.db", tmp_path / "restored", tmp_path / "cluster.toml"
    config.write_text(cluster.config)
    for command in (
        ("backup", copy, "--data", alone.data),
        ("restore", copy, "--data", data),
        ("migrate", "--config", config, "--data", data),
    ):
        assert (done := run_cli(*command)).returncode == 0, done.stderr

    bo = account(stack, cluster.add_node(), "Bo")
    assert (len(bo.inbox().rematches), [it.match for it in bo.inbox().results]) == (1, [match])
    assert bo.join_by_code(code).room.screen.name == "TV"


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_a_deleted_account_leaves_no_screen_and_no_open_offer(cluster, stack, tmp_path, store):
    config = tmp_path / "cluster.toml"
    config.write_text(cluster.config)
    if store == "sqlite":
        one = other = stack.enter_context(Daemon(tmp_path / "alone", listen("web")))
    else:
        one, other = cluster.pair()
    ada, match = won_while_bo_was_away(stack, one, other)
    ada.ask(requests.Rematch(match=match), notices.SceneShown)
    code = account(stack, other, "Bo").create_room("gomoku", play=False, code=True).code
    (cy := native_guest(stack, one, "Cy")).join_by_code(code)

    where = ("--data", one.data) if store == "sqlite" else ("--config", config)
    assert (done := run_cli("delete", "account", "Bo", *where)).returncode == 0, done.stderr

    assert cy.wait_for(notices.Farewell).type == "closed"
    eventually(lambda: ada.look().room.offers[0].name == "(deleted)")
    assert ada.look().room.offers[0].state == "unreachable"
    inbox = account(stack, other, "Bo").inbox()
    assert (inbox.rematches, inbox.results) == ((), ())
