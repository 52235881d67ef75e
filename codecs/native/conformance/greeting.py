"""Cases about requests and answers, the hello, and the handshake."""

from gameserver.codecs.native.conformance.guests import (
    ANSWER,
    DUEL,
    PATH,
    WIRE,
    Guest,
    Run,
    guest,
    host,
    match,
)
from gameserver.codecs.native.conformance.rules import case
from gameserver.framework.conformance import TEXT, Skip, check, like, other_than
from gameserver.framework.conformance.web import RawFrame, Response, WebPeer
from gameserver.protocol import netloc

LIST_ROOMS = {"type": "list_rooms", "game": "none", "id": 5}
INVALID = {"type": "refused", "code": "invalid", "reason": TEXT, "hint": {}}


@case("NP-1.1", "A request is answered", vital=True)
def _(t: Run) -> None:
    Guest(t, "Ada").ask("list_games", "games")


@case("NP-1.2", "An answer repeats a number, a string or null, and a missing id is null")
def _(t: Run) -> None:
    ada = guest(t)
    for ident in (0, -7, "7", "ż" * 64, None):
        ada.send({**LIST_ROOMS, "id": ident})
        ada.hears("rooms", id=ident)
    ada.send({"type": "list_rooms", "game": "none"})
    ada.hears("rooms", id=None)


@case("NP-1.3", "Requests in one write get one answer each, in order")
def _(t: Run) -> None:
    ada = Guest(t, "Ada")
    kinds = ["hello", "dance", "list_games", "look", "list_rooms"]
    ada.send(*({"type": kind, "id": kind} for kind in kinds))
    ada.send({"type": "look", "id": "end"})
    check("the ids", [ada.find(ANSWER)["id"] for _ in range(6)], [*kinds, "end"])


@case("NP-1.4", "An answer comes before the news that its request causes")
def _(t: Run) -> None:
    black, _white = match(t)
    black.send({"type": "act", "action": "place", "args": {"x": 1, "y": 1}}, {"type": "resign"})
    for kind in ("ok", "entry", "ok"):
        black.hears(kind)


@case("NP-1.5", "A request may arrive a byte at a time")
def _(t: Run) -> None:
    ada = guest(t)
    ada.trickle(LIST_ROOMS)
    ada.hears("rooms")


@case("NP-1.6", "A request may arrive in fragments")
def _(t: Run) -> None:
    ada = guest(t)
    ada.send_in_fragments(LIST_ROOMS)
    ada.hears("rooms")


@case("NP-1.7", "draw and legal are answered, in a match and outside one")
def _(t: Run) -> None:
    black, _white = match(t, (0, 0), (1, 1))
    actions = black.ask("legal", "legal")["actions"]
    points = {(each["args"]["x"], each["args"]["y"]) for each in actions}
    check("the legal among three cells", points & {(0, 0), (1, 1), (2, 2)}, {(2, 2)})
    black.ask("draw", {"type": "drawing", "drawing": {}})
    host(t, label="Cy").ask("draw", {"type": "drawing", "drawing": None})


@case("NP-1.8", "An invitation reaches the invited, with the room and its key")
def _(t: Run) -> None:
    ada, bo = host(t, listed=False), guest(t, "Bo")
    ada.ask("invite", player=bo.id)
    bo.hears("invited", player=ada.who, room={"id": ada.room}, key=ada.key)


@case(
    "NP-1.9",
    "A message of 100 KiB is read, and one over 128 KiB closes the connection",
    "D",
    disruptive=True,
)
def _(t: Run) -> None:
    ada = guest(t)
    ada.send('{"type": "list_rooms"%s}' % (" " * 100 * 1024))
    ada.hears("rooms")
    ada.send('{"type": "list_rooms"%s}' % (" " * 129 * 1024))
    ada.expect_close()


def nested(depth: int) -> object:
    return [nested(depth - 1)] if depth else 0


@case.each(
    {
        "NP-2.1": ("What is no JSON object is invalid", "{", "[]", "{type: 'look'}", "NaN"),
        "NP-2.2": ("A missing or unknown type is invalid", {}, {"type": "dance"}, {"type": 1}),
        "NP-2.3": ("An unknown key is invalid", {"type": "list_rooms", "mood": "fine"}),
        "NP-2.4": (
            "A missing or wrong field is invalid",
            {"type": "join"},
            {"type": "join", "room": "1"},
            {**LIST_ROOMS, "id": "x" * 65},
        ),
        "NP-2.5": (
            "Nesting over 32 deep is invalid",
            {"type": "act", "action": "place", "args": {"x": nested(31)}},
        ),
        "NP-2.6": ("A binary frame is invalid", RawFrame("BINARY", b'{"type": "list_rooms"}')),
    },
    disruptive=True,
)
def _(t: Run, *messages: object) -> None:
    ada = guest(t)
    for message in messages:
        ada.send(message)
        ada.expect(INVALID)
    ada.ask("list_rooms", "rooms")


@case("NP-2.7", "An unknown room or game is not_found")
def _(t: Run) -> None:
    ada = guest(t)
    for kind in ("join", "watch"):
        ada.is_refused("not_found", kind, room=999_999_999)
    for kind in ("create_room", "quick_match"):
        ada.is_refused("not_found", kind, game="no_such_game")


@case("NP-2.8", "What needs a room, or a match, is a conflict without one")
def _(t: Run) -> None:
    ada, bo = guest(t), host(t, label="Bo")
    for kind in ("leave", "ready", "look", "resign", "undo"):
        ada.is_refused("conflict", kind)
    for kind in ("resign", "undo"):
        bo.is_refused("conflict", kind)


@case("NP-3.1", "Before the welcome, all but hello and list_games is unidentified")
def _(t: Run) -> None:
    ada = Guest(t, "Ada")
    for kind in ("list_rooms", "look", "ready", "leave"):
        ada.is_refused("unidentified", kind)
    for kind in ("create_room", "quick_match"):
        ada.is_refused("unidentified", kind, game=DUEL)
    ada.is_refused("unidentified", "act", action="place")
    ada.is_refused("unidentified", "chat", text="Hello")
    ada.hello()


@case("NP-3.2", "A second hello is a conflict")
def _(t: Run) -> None:
    guest(t).is_refused("conflict", "hello", name="Another")


@case("NP-3.3", "No welcome in greeting_time closes the socket, whatever else was asked")
def _(t: Run) -> None:
    t.takes(t.options.greeting_time)
    ada = Guest(t, "Ada")
    ada.ask("list_games", "games")
    ada.expect_close(ada.opened_at + t.options.greeting_time)


def account(t: Run) -> tuple[Guest, dict[str, str]]:
    """A client that is logged in, and what it logged in with."""
    if t.options.registration == "closed":
        login = {"name": t.need("account"), "password": t.need("password")}
        t.claim_lobby()
    else:
        login = {"name": t.unique("Ada"), "password": t.unique("password")}
    with t.setting_up():
        ada = Guest(t, "Ada")
        token = ada.hello(**login, create=True)["token"]
    if t.options.password and token:
        t.transcript.secrets.add(token)
    return ada, login


@case("NP-4.1", "A hello with only a name makes a guest, who is nobody else", vital=True)
def _(t: Run) -> None:
    name = t.unique("Żółw")
    first = Guest(t, "Ada").hello(name=name)
    guest_named = {"name": name, "guest": True}
    check("welcome", first, {"player": guest_named, "secret": TEXT, "token": None, "scene": None})
    second = Guest(t, "Bo").hello(name=name)
    check("the namesake", second["player"], {"id": other_than(first["player"]["id"])})


@case("NP-4.2", "A password logs in to the account, and gets a token that does so too")
def _(t: Run) -> None:
    ada, login = account(t)
    owner = {**ada.who, "guest": False}
    welcome = Guest(t, "Bo").hello(**login)
    check("welcome", welcome, {"player": owner, "token": TEXT})
    check("welcome", Guest(t, "Cy").hello(token=welcome["token"]), {"player": owner})


@case("NP-4.3", "A wrong password or token is forbidden, even with create")
def _(t: Run) -> None:
    ada, bo = account(t)[0], Guest(t, "Bo")
    bo.is_refused("forbidden", "hello", name=ada.name, password="wrong", create=True)
    bo.is_refused("forbidden", "hello", name=ada.name, token="wrong")
    check("a guest of that name", bo.hello(name=ada.name)["player"], {"guest": True})


@case("NP-4.4", "Without create, no account is made")
def _(t: Run) -> None:
    Guest(t, "Ada").is_refused("forbidden", "hello", name=t.unique("Ada"), password="a new one")


@case("NP-4.5", "With closed registration, create makes no account")
def _(t: Run) -> None:
    if t.options.registration == "open":
        raise Skip("It needs a server with closed registration, and -o registration=closed.")
    ada = Guest(t, "Ada")
    ada.is_refused("forbidden", "hello", name=ada.name, password="a new one", create=True)


def own_origin(t: Run) -> str:
    return f"{'https' if t.is_secure else 'http'}://{netloc(t.address)}"


def handshake_from(t: Run, origin: str, status: int) -> None:
    response = WebPeer(t, "Browser", WIRE).handshake(t.websocket_path or PATH, origin=origin)
    check(f"the answer to {origin}", response, like(Response, status=status))


@case("NP-17.1", "A handshake from a foreign origin gets 403")
def _(t: Run) -> None:
    for origin in ("https://elsewhere.example", "null", f"{own_origin(t)}.example"):
        handshake_from(t, origin, 403)


@case("NP-17.2", "A handshake from the listener's own origin is taken")
def _(t: Run) -> None:
    handshake_from(t, own_origin(t), 101)


@case("NP-17.3", "A handshake from one of the listener's origins is taken")
def _(t: Run) -> None:
    handshake_from(t, t.need("origin"), 101)
