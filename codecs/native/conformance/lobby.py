"""Cases about rooms."""

from gameserver.codecs.native.conformance.guests import (
    DUEL,
    RACE,
    Guest,
    Run,
    catch_up,
    guest,
    host,
    match,
    room,
    start,
)
from gameserver.codecs.native.conformance.rules import case
from gameserver.framework.conformance import TEXT, Blocked, Such, check, in_any_order, other_than
from gameserver.protocol import Json

PAGE = 100
OWN_TIME = {"per_move": 299}
"""Keeps a quick match out of the rooms of other cases."""
NOT_NOW = Such("forbidden or conflict", lambda code: code in ("forbidden", "conflict"))


def listed(asker: Guest, among: list[int], **fields: object) -> list[int]:
    """Which of these rooms are in the list, in its order."""
    found: list[int] = []
    after = min(among) - 1
    while after < max(among):
        page = asker.ask("list_rooms", "rooms", after=after, **fields)
        ids = [each["id"] for each in page["rooms"]]
        found += [number for number in ids if number in among]
        after = max([after + 1, *ids]) if page["more"] else max(among)
    return found


@case("NP-5.1", "create_room seats its sender as host")
def _(t: Run) -> None:
    ada = guest(t)
    scene = ada.enters("create_room", game=DUEL, name="Żółw <&>")
    members = [{**ada.who, "ready": False}]
    check("the room", scene["room"], {"name": "Żółw <&>", "game": DUEL, "members": members})


@case("NP-5.2", "The room hears of a joiner")
def _(t: Run) -> None:
    ada, bo = host(t), guest(t, "Bo")
    both = {"members": [ada.who, bo.who], "match": None}
    check("the room", bo.enters("join", room=ada.room)["room"], both)
    ada.hears("room", change="joined", player=bo.who, room=both)


@case("NP-5.3", "The match starts when enough are seated and all are ready, and not before")
def _(t: Run) -> None:
    ada, bo = host(t), guest(t, "Bo")
    ada.ask("ready")
    check("the match", bo.enters("join", room=ada.room)["room"]["match"], None)
    catch_up(ada, bo)
    bo.ask("ready")
    ada.hears("room", change="ready", player=bo.who)
    seats = [each.gets("started")["seat"] for each in (ada, bo)]
    check("the seats", seats, in_any_order(0, 1))


@case("NP-5.4", "The room stays for another match")
def _(t: Run) -> None:
    black, white = match(t)
    with t.setting_up():
        black.ask("resign")
        white.gets("ended")
        catch_up(black, white)
    start(black, white)[0].place(7, 7)


@case("NP-5.5", "In a game that can be joined mid-match, anyone may start, and others join")
def _(t: Run) -> None:
    ada, bo = room(t, RACE)
    bo.ask("start")
    ada.hears("started")
    check("the latecomer's scene", guest(t, "Cy").enters("join", room=ada.room), {"seat": 2})
    ada.gets("entry", entry={"kind": "arrived", "seat": 2})


@case("NP-5.6", "A game that can be joined mid-match also starts when all are ready")
def _(t: Run) -> None:
    start(*room(t, RACE))


def quick(t: Run, label: str, game: str = DUEL, **choices: object) -> tuple[Guest, Json]:
    t.claim_lobby()
    it = guest(t, label)
    if game == DUEL:
        choices = {"time_control": OWN_TIME, **choices}
    scene = it.enters("quick_match", game=game, **choices)
    if label == "Ada" and len(scene["room"]["members"]) > 1:
        raise Blocked("Someone else was waiting for a quick match.")
    return it, scene


@case("NP-6.1", "Two quick matches meet, and start without getting ready")
def _(t: Run) -> None:
    (ada, _), (bo, _) = quick(t, "Ada"), quick(t, "Bo")
    for each in (ada, bo):
        each.gets("started", room={"id": ada.room, "members": [ada.who, bo.who]})


@case("NP-6.2", "A third opens a room of its own")
def _(t: Run) -> None:
    (ada, _), _, (cy, scene) = (quick(t, label) for label in ("Ada", "Bo", "Cy"))
    check("Cy's room", scene["room"], {"id": other_than(ada.room), "members": [cy.who]})


@case("NP-6.3", "The room is closed after the match")
def _(t: Run) -> None:
    with t.setting_up():
        (ada, _), (bo, _) = quick(t, "Ada"), quick(t, "Bo")
        ada.gets("started")
        ada.ask("resign")
        bo.gets("ended")
    bo.gets("closed")
    bo.is_refused("conflict", "look")


@case("NP-6.4", "With no fixed number of seats, it takes the oldest room, and waits for a start")
def _(t: Run) -> None:
    older, _newer = host(t, RACE, "Older"), host(t, RACE, "Newer")
    _bo, scene = quick(t, "Bo", RACE)
    check("Bo's room", scene["room"], {"id": older.room, "match": None})


@case("NP-6.5", "A running match that can be joined is filled first")
def _(t: Run) -> None:
    _older, newer = host(t, RACE, "Older"), host(t, RACE, "Newer")
    with t.setting_up():
        newer.ask("start")
    check("Bo's room", quick(t, "Bo", RACE)[1]["room"], {"id": newer.room})


@case("NP-6.6", "It takes a seat in a listed room that waits, and is ready there")
def _(t: Run) -> None:
    t.claim_lobby()
    ada = host(t, time_control=OWN_TIME)
    members = [{**ada.who, "ready": False}, {"ready": True}]
    check("Bo's room", quick(t, "Bo")[1]["room"], {"id": ada.room, "members": members})


@case("NP-7.1", "list_rooms gives the listed rooms oldest first, of one game if asked")
def _(t: Run) -> None:
    ada, bo, cy = host(t), host(t, RACE, "Bo"), host(t, label="Cy")
    rooms = [ada.room, bo.room, cy.room]
    check("the rooms", listed(ada, rooms), rooms)
    check("the duels", listed(ada, rooms, game=DUEL), [ada.room, cy.room])


@case("NP-7.2", "list_rooms gives 100 at a time, and goes on after a room")
def _(t: Run) -> None:
    hosts = [host(t, label=f"P{number}") for number in range(PAGE + 1)]
    first = hosts[0].ask("list_rooms", {"type": "rooms", "more": True})
    check("the number of rooms", len(first["rooms"]), PAGE)
    rooms = [each.room for each in hosts]
    check("the rooms", listed(hosts[0], rooms), rooms)


@case("NP-7.3", "list_rooms has the rooms of other protocols")
def _(t: Run) -> None:
    rooms = [t.need("hosted_room")]
    check("the rooms", listed(guest(t), rooms), rooms)


@case("NP-7.4", "An unlisted room is in no list")
def _(t: Run) -> None:
    ada = host(t, listed=False)
    check("the rooms", listed(guest(t, "Bo"), [ada.room]), [])


@case("NP-7.5", "An unlisted room is not_found without its key, and opens to it")
def _(t: Run) -> None:
    ada = host(t, listed=False)
    check("the key", ada.key, TEXT)
    for kind in ("watch", "join"):
        it = guest(t, kind.title())
        it.is_refused("not_found", kind, room=ada.room)
        it.is_refused("not_found", kind, room=ada.room, key="wrong")
        it.enters(kind, room=ada.room, key=ada.key)


@case("NP-8.1", "A client is in one room at most, until it leaves")
def _(t: Run) -> None:
    ada, bo = host(t), host(t, label="Bo")
    for kind in ("join", "watch"):
        bo.is_refused("conflict", kind, room=ada.room)
    for kind in ("create_room", "quick_match"):
        bo.is_refused("conflict", kind, game=DUEL)
    bo.ask("leave")
    bo.enters("join", room=ada.room)


@case("NP-8.2", "A full room refuses a join, before its match and during it")
def _(t: Run) -> None:
    (ada, bo), cy = room(t), guest(t, "Cy")
    cy.is_refused("conflict", "join", room=ada.room)
    ada.hears_nothing()
    with t.setting_up():
        start(ada, bo)
    cy.is_refused("conflict", "join", room=ada.room)


@case("NP-14.1", "chat goes to the room's players, the sender included, and to nobody else")
def _(t: Run) -> None:
    (ada, bo), cy = room(t), host(t, label="Cy")
    bo.ask("chat", text=(text := '你好 "<b>"\n🐢'))
    for each in (ada, bo):
        each.hears("chat", player=bo.who, text=text)
    cy.hears_nothing()


@case("NP-14.2", "chat takes 1,000 characters, and more is invalid")
def _(t: Run) -> None:
    ada, bo = room(t)
    bo.is_refused("invalid", "chat", text="ż" * 1001)
    bo.ask("chat", text="ż" * 1000)
    ada.hears("chat", text="ż" * 1000)


@case("NP-14.3", "A scene has the chat that the player heard, or missed while it was away")
def _(t: Run) -> None:
    black, white = match(t)
    with t.setting_up():
        white.ask("chat", text="Back soon")
        white.ask("step_away")
        black.ask("chat", text="Are you there?")
    chat = [
        {"player": white.who, "text": "Back soon"},
        {"player": black.who, "text": "Are you there?"},
    ]
    check("the scene", white.enters("join", room=black.room), {"chat": chat})


@case("NP-14.4", "The scene of a watcher or a newcomer has none of the earlier chat")
def _(t: Run) -> None:
    ada = host(t)
    with t.setting_up():
        ada.ask("chat", text="To myself")
    for kind in ("watch", "join"):
        check("the scene", guest(t, kind.title()).enters(kind, room=ada.room), {"chat": []})


@case("NP-16.1", "The host can kick")
def _(t: Run) -> None:
    ada, bo = room(t)
    ada.ask("kick", player=bo.id)
    for each in (ada, bo):
        each.hears("room", change="kicked", player=bo.who, room={"members": [ada.who]})
    bo.is_refused("conflict", "look")


@case("NP-16.2", "Nobody else can kick, and the host not in a match")
def _(t: Run) -> None:
    ada, bo = room(t)
    bo.is_refused("forbidden", "kick", player=ada.id)
    with t.setting_up():
        start(ada, bo)
    ada.is_refused("conflict", "kick", player=bo.id)


@case("NP-16.3", "In a room that is not hosted, not even the host can start or stop")
def _(t: Run) -> None:
    ada, bo = room(t)
    ada.is_refused(NOT_NOW, "start")
    with t.setting_up():
        start(ada, bo)
    ada.is_refused(NOT_NOW, "stop")


@case("NP-16.4", "In a hosted room, a guest cannot start or stop")
def _(t: Run) -> None:
    number, ada = t.need("hosted_room"), guest(t)
    with t.setting_up():
        ada.enters("join", room=number)
    ada.is_refused("forbidden", "start")
    ada.is_refused("forbidden", "stop")


@case("NP-16.5", "A kicked player's join is forbidden, and another player's is not")
def _(t: Run) -> None:
    ada, bo = room(t)
    with t.setting_up():
        ada.ask("kick", player=bo.id)
        bo.gets("room", change="kicked")
    bo.is_refused("forbidden", "join", room=ada.room)
    guest(t, "Cy").enters("join", room=ada.room)


@case("NP-22.1", "A match has the options and the time control that its host chose")
def _(t: Run) -> None:
    ada, bo, times = guest(t), guest(t, "Bo"), {"bank": 600, "increment": 5}
    ada.enters("create_room", game=DUEL, options={"size": 9}, time_control=times)
    with t.setting_up():
        bo.enters("join", room=ada.room)
        start(ada, bo)
    banks = [Such("at most 600", lambda seconds: 0 < seconds <= 600)] * 2
    chosen = {"time_control": times, "match": {"options": {"size": 9}}}
    check(
        "the scene",
        bo.look(),
        {"room": chosen, "view": {"board": {"width": 9}}, "clocks": {"banks": banks}},
    )


@case("NP-22.2", "An option that is not open, a bad value or a time out of range is invalid")
def _(t: Run) -> None:
    ada = guest(t)
    for choice in (
        {"options": {"no_such_option": 1}},
        {"options": {"size": "large"}},
        {"time_control": {"bank": 0.5}},
        {"time_control": {"per_move": 31 * 24 * 3600}},
    ):
        for request in ("create_room", "quick_match"):
            ada.is_refused("invalid", request, game=DUEL, **choice)


@case("NP-22.3", "quick_match pairs only players who chose the same")
def _(t: Run) -> None:
    small = {"options": {"size": 9}}
    ada, _ = quick(t, "Ada", DUEL, **small)
    for label, choices in ("Bo", {}), ("Cy", {**small, "time_control": {"per_move": 60}}):
        check(f"{label}'s room", quick(t, label, DUEL, **choices)[0].room, other_than(ada.room))
    check("Di's room", quick(t, "Di", DUEL, **small)[0].room, ada.room)
