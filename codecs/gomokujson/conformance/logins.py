"""Cases about the login, over HTTP and on the WebSocket."""

import time

from gameserver.codecs.gomokujson.conformance.invariants import DIGITS, STRING
from gameserver.codecs.gomokujson.conformance.rules import case
from gameserver.codecs.gomokujson.conformance.users import (
    FORM,
    LOGIN_PATH,
    WIRE,
    Run,
    User,
    again,
    credentials,
    fetch_uuid,
    form,
    game,
    post,
    user,
    with_new_accounts,
)
from gameserver.framework.conformance import TEXT, Skip, Such, check, either, like, other_than
from gameserver.framework.conformance.web import Request, Response, WebPeer
from gameserver.protocol import Json

OK = {"action": "login", "type": "ok", "uuid": TEXT}
ERROR = {"action": "login", "type": "error", "msg": STRING}
WRONG = "0123456789abcdef" * 2
MAX_GUESSES = 30


def reply_to(t: Run, name: str, proof: str) -> Json:
    return post(t, form(name, proof))[1]


def account(t: Run, label: str = "Ada") -> tuple[str, str, str]:
    """Its name, its password and a uuid."""
    with t.setting_up():
        name, proof = credentials(t, label)
        return name, proof, fetch_uuid(t, name, proof)


@case("GJ-1.1", "A login POST is answered by a login message", vital=True)
def _(t: Run) -> None:
    check("the reply", reply_to(t, *credentials(t, "Ada")), {"action": "login", "type": TEXT})


@case("GJ-1.2", "The right password gets a uuid")
def _(t: Run) -> None:
    name, proof, _uuid = account(t)
    check("the reply", reply_to(t, name, proof), OK)


@case("GJ-1.3", "A wrong password gets an error")
def _(t: Run) -> None:
    check("the reply", reply_to(t, account(t)[0], WRONG), ERROR)


@case("GJ-1.4", "The POST may arrive a byte at a time")
def _(t: Run) -> None:
    name, proof, _uuid = account(t)
    http = WebPeer(t, "HTTP", WIRE)
    headers = {"host": t.address[0], "content-type": FORM}
    http.trickle(Request("POST", LOGIN_PATH, headers, form(name, proof)))
    http.expect(like(Response, body=Such("one with a uuid", lambda body: b"uuid" in body)))


@case("GJ-2.1", "login2 with the uuid logs in", vital=True)
def _(t: Run) -> None:
    name, _proof, uuid = account(t)
    User(t, "Ada").log_in(name, uuid)


@case("GJ-2.2", "login2 with an unknown uuid fails")
def _(t: Run) -> None:
    name, ada = account(t)[0], User(t, "Ada")
    ada.do("login2", userName=name, type="json", uuid=WRONG)
    check("login", ada.gets("login"), {"isLogin": "false", "msg": STRING})


@case("GJ-2.3", "login2 with another user's uuid fails")
def _(t: Run) -> None:
    name, uuid, ada = account(t)[0], account(t, "Bo")[2], User(t, "Ada")
    ada.do("login2", userName=name, type="json", uuid=uuid)
    check("login", ada.gets("login"), {"isLogin": "false"})


@case("GJ-2.4", "The action login logs nobody in, even with the right password")
def _(t: Run) -> None:
    name, proof, _uuid = account(t)
    ada = User(t, "Ada")
    ada.do("login", userName=name, pwd=proof, version="1.0", type="json", time="1")
    answer = ada.poll(pattern={"action": either("login", "error")})
    check("the answer", answer, other_than({"isLogin": "true"}))


@case("GJ-4.1", "Either reply has status 200, and can be read from any origin")
def _(t: Run) -> None:
    name, proof, _uuid = account(t)
    readable = like(Response, status=200, headers={"access-control-allow-origin": "*"})
    for each in (proof, WRONG):
        check("the response", post(t, form(name, each))[0], readable)


@case("GJ-4.2", "The WebSocket is on the login's port, on any other path")
def _(t: Run) -> None:
    for path in ("/", "/some/where?else=1"):
        WebPeer(t, path, WIRE).upgrade(path)


@case("GJ-5.1", "The first login of a name creates its account, with that password")
def _(t: Run) -> None:
    with_new_accounts(t)
    name, proof = credentials(t, "Żółw 玩家")
    check("the first reply", reply_to(t, name, proof), OK)
    check("the reply to another password", reply_to(t, name, WRONG), ERROR)


@case("GJ-5.2", "With closed registration, a new name gets an error")
def _(t: Run) -> None:
    if t.options.registration == "open":
        raise Skip("It needs a server with closed registration, and -o registration=closed.")
    check("the reply", reply_to(t, t.unique("Ada"), WRONG), ERROR)


@case("GJ-5.3", "pass is read in either case")
def _(t: Run) -> None:
    name, proof, _uuid = account(t)
    if t.options.accounts:
        t.transcript.secrets.add(proof.upper())
    check("the reply", reply_to(t, name, proof.upper()), OK)


@case("GJ-5.4", "A pass that is not 32 hex digits, or another type, gets an error")
def _(t: Run) -> None:
    with_new_accounts(t)
    for proof in ("", "secret", WRONG[1:], WRONG + "0", "g" * 32):
        check("the reply", reply_to(t, t.unique("Ada"), proof), ERROR)
    check("the reply", post(t, form(t.unique("Ada"), WRONG, "register"))[1], ERROR)


@case("GJ-5.5", "A name has 1 to 64 characters, and no control character", disruptive=True)
def _(t: Run) -> None:
    with_new_accounts(t)
    longest = t.unique("").rjust(64, "ż")
    for name in ("", longest + "!", t.unique("A\nB"), t.unique("A\x00B"), t.unique("A\x85B")):
        check("the reply", reply_to(t, name, WRONG), ERROR)
    check("the reply", reply_to(t, longest, WRONG), OK)


@case("GJ-5.6", "The form may be multipart")
def _(t: Run) -> None:
    name, proof, _uuid = account(t)
    parts = (
        f'--cut\r\nContent-Disposition: form-data; name="{key}"\r\n\r\n{value}\r\n'
        for key, value in {"type": "login", "user": name, "pass": proof}.items()
    )
    body = f"{''.join(parts)}--cut--\r\n".encode()
    check("the reply", post(t, body, "multipart/form-data; boundary=cut")[1], OK)


@case("GJ-5.7", "Repeated wrong passwords get status 429, with the same error", disruptive=True)
def _(t: Run) -> None:
    with_new_accounts(t)
    name = account(t)[0]
    for _ in range(MAX_GUESSES):
        response, reply = post(t, form(name, WRONG))
        if response.status != 200:
            break
    check(f"the status, within {MAX_GUESSES} guesses", response.status, 429)
    check("the reply", reply, ERROR)


@case("GJ-6.1", "Each login gets a long uuid of its own, and the earlier ones stay good")
def _(t: Run) -> None:
    name, proof, first = account(t)
    check("the uuid", first, Such("16 characters or more", lambda uuid: len(uuid) >= 16))
    check("the next uuid", fetch_uuid(t, name, proof), other_than(first))
    User(t, "Ada").log_in(name, first)


@case("GJ-6.2", "login has userId and the Unix time, and announcement and onlineInfo follow")
def _(t: Run) -> None:
    name, _proof, uuid = account(t)
    ada = User(t, "Ada")
    ada.ignored = None
    today = Such("Unix seconds", lambda it: DIGITS.test(it) and abs(int(it) - time.time()) < 86400)
    login = ada.log_in(name, uuid)
    check("login", login, {"userId": DIGITS, "time": today})
    ada.next_is("announcement")
    ada.next_is("onlineInfo")
    check("userInfo", ada.catch_up(), {"userId": login["userId"]})


@case("GJ-6.3", "A newer login closes the older socket")
def _(t: Run) -> None:
    ada = user(t)
    again(t, ada).catch_up()
    ada.expect_close()


@case("GJ-6.4", "A newer login takes over the seat, and the opponent hears of no loss")
def _(t: Run) -> None:
    black, white = game(t)
    newer = again(t, black)
    newer.gets("playUser", **black.who)
    newer.drop(7, 7)
    white.next_is("drop", **black.who)


@case("GJ-6.5", "A socket with no login in greeting_time is closed")
def _(t: Run) -> None:
    t.takes(t.options.greeting_time)
    mute = User(t, "Mute")
    mute.expect_close(mute.opened_at + t.options.greeting_time, allowing={"action": "error"})
