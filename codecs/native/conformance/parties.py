"""Cases about a room's code and its shared screen."""

from gameserver.codecs.native.conformance.guests import Guest, Run, acted, catch_up, guest, host
from gameserver.codecs.native.conformance.rules import case
from gameserver.framework.conformance import Such, check

CODE = Such("4 to 6 letters", lambda it: isinstance(it, str) and it.isalpha() and 4 <= len(it) <= 6)


def party(t: Run) -> tuple[Guest, Guest, Guest]:
    """A screen and its two players."""
    screen, ada, bo = host(t, label="Screen", play=False), guest(t), guest(t, "Bo")
    with t.setting_up():
        for each in ada, bo:
            each.enters("join", room=screen.room)
        catch_up(screen, ada, bo)
    return screen, ada, bo


@case("NP-32.1", "A code opens an unlisted room, in any case and with dashes")
def _(t: Run) -> None:
    ada = host(t, listed=False, code=True)
    code = ada.look().get("code")
    check("the code", code, CODE)
    scene = guest(t, "Bo").enters("join", code="-".join(code.swapcase()))
    check("the scene", scene, {"room": {"id": ada.room}, "code": code})


@case("NP-33.1", "A screen is no member, alone starts the match, and only watches it")
def _(t: Run) -> None:
    screen, ada, bo = party(t)
    check("the room", ada.look()["room"], {"screen": screen.who, "members": [ada.who, bo.who]})
    ada.is_refused("forbidden", "start")
    screen.ask("start")
    screen.gets("started", seat=None)
    screen.is_refused("forbidden", "act", action="place", args={"x": 1, "y": 1})
    ada.place(1, 1)
    screen.gets("entry", entry=acted(0, 1, 1))


@case("NP-33.2", "A screen that is lost comes back, and its leaving closes the room")
def _(t: Run) -> None:
    screen, ada, _bo = party(t)
    screen.hang_up()
    ada.hears("room", change="screen", room={"screen": {"present": False}})
    back = guest(t, "Back", secret=screen.secret)
    ada.hears("room", change="screen", room={"screen": {"present": True}})
    back.ask("leave")
    ada.gets("closed")
