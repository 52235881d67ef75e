"""Cases about coming and going, and about when a match runs."""

from time import monotonic

from gameserver.codecs.objectpackets.conformance.players import (
    ENTITY,
    Player,
    Run,
    all_find,
    all_get,
    arrive,
    match,
    room,
    start,
)
from gameserver.codecs.objectpackets.conformance.rules import case
from gameserver.codecs.objectpackets.messages import (
    Chat,
    DisconnectPlayer,
    GameStart,
    NewEntity,
    NewPlayer,
)
from gameserver.framework.conformance import (
    Mismatch,
    Such,
    check,
    either,
    in_any_order,
    like,
    matches,
)
from gameserver.framework.conformance.rooms import need_one_room, need_several_rooms

FIRST_ID = 1_000_000_000


def roster(*players: Player) -> object:
    """A disruptive case may leave a connection behind, with its name or none."""
    listed = in_any_order(*(NewPlayer(each.id, each.label) for each in players))
    leftover = like(NewPlayer, name=either("Jo", None))
    return Such(
        listed.description, lambda got: listed.test([p for p in got if not matches(leftover, p)])
    )


@case("OP-3.2", "The newcomer gets NEWPLAYER for each of the others, and not for itself", "D")
def _(t: Run) -> None:
    players = room(t, 2)
    check("what Cy got", Player(t, "Cy").join(), roster(*players))


@case("OP-5.1", "A closed socket gives the others DISCONNECTPLAYER")
def _(t: Run) -> None:
    ada, bo, cy = room(t, 3)
    bo.leave()
    all_find([ada, cy], DisconnectPlayer(bo.id))


@case("OP-5.2", "A MESSAGE follows that, and a match goes on even without its host", "D")
def _(t: Run) -> None:
    ada, *others = match(t, 3)
    ada.leave()
    all_get(others, DisconnectPlayer(ada.id), Chat("Servidor", "Ada se ha desconectado"))
    others[0].paints(others)


@case("OP-6.1", "A latecomer gets the roster, but no GAMESTART and no entities")
def _(t: Run) -> None:
    need_one_room(t.options.rooms)
    ada, bo = match(t, 2)
    with t.setting_up():
        ada.send(coin := NewEntity(ENTITY, "COIN", 1, 2, 0, 0, flip_x=False))
        bo.expect(coin)
    cy = Player(t, "Cy")
    check("what Cy got", cy.join(), roster(ada, bo))
    ada.paints([cy])


@case("OP-8.1", "Player ids count up from 1,000,000,000, and are not reused in a room")
def _(t: Run) -> None:
    ada, bo = room(t, 2)
    with t.setting_up():
        bo.leave()
        all_get([ada], like(DisconnectPlayer), like(Chat))
    ids = [each.id for each in (ada, bo, arrive(Player(t, "Cy"), [ada]))]
    check("the ids", ids, [FIRST_ID, FIRST_ID + 1, FIRST_ID + 2])


@case("OP-8.2", "A room holds room_size players, and closes the next", disruptive=True)
def _(t: Run) -> None:
    need_one_room(t.options.rooms)
    room(t, 1)
    for number in range(2, t.options.room_size + 1):
        Player(t, f"P{number}").join()
    extra = Player(t, "Extra")
    extra.connect()
    extra.expect_close()


@case("OP-9.1", "Any player may send GAMESTART")
def _(t: Run) -> None:
    start(room(t, 2)[::-1])


@case("OP-9.2", "A second GAMESTART is dropped while the starter is there")
def _(t: Run) -> None:
    players = match(t, 2)
    for player in players:
        player.send(GameStart())
        player.paints(players)


@case("OP-9.3", "The match ends when the room empties")
def _(t: Run) -> None:
    for player in match(t, 2):
        player.leave()
    start([arrive(Player(t, "Cy"), [])])


@case("OP-9.4", "The match ends after match_time, and another can start")
def _(t: Run) -> None:
    t.takes(t.options.match_time)
    (ada,) = room(t, 1)
    due = monotonic() + t.options.match_time
    with t.setting_up():
        start([ada])
    t.sleep(max(0, due - t.options.match_time / 2 - monotonic()))
    while (packet := ada.poll(0.2)) is None and monotonic() < due + t.timeout and not ada.ending:
        ada.send(GameStart())
    check("the answer to GAMESTART", packet, GameStart())
    if (early := due - monotonic()) > 0.1:
        raise Mismatch("no new match before match_time", f"one {early:.1f} s early")


@case("OP-9.5", "A starter who has left and come back starts a new match")
def _(t: Run) -> None:
    need_one_room(t.options.rooms)
    ada, bo = match(t, 2)
    with t.setting_up():
        ada.leave()
        all_get([bo], like(DisconnectPlayer), like(Chat))
    start([arrive(Player(t, "Ada"), [bo]), bo])


@case("OP-9.6", "A latecomer's GAMESTART is dropped while the starter is there")
def _(t: Run) -> None:
    need_one_room(t.options.rooms)
    players = match(t, 2)
    cy = arrive(Player(t, "Cy"), players)
    cy.send(GameStart())
    cy.paints([*players, cy])


@case("OP-12.1", "A joiner opens a room while the others play, and the next joiner comes to it")
def _(t: Run) -> None:
    need_several_rooms(t.options.rooms)
    match(t, 1)
    bo = Player(t, "Bo")
    check("what Bo got", bo.join(), [])
    check("what Cy got", Player(t, "Cy").join(), roster(bo))


@case("OP-12.2", "With every room playing, a joiner enters the oldest")
def _(t: Run) -> None:
    need_several_rooms(t.options.rooms)
    (ada,) = match(t, 1)
    for number in range(2, t.options.rooms + 1):
        with t.setting_up():
            start([arrive(Player(t, f"P{number}"), [])])
    check("what the latecomer got", Player(t, "Late").join(), roster(ada))
