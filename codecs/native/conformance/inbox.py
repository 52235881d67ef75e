"""Cases about what waits for a player, and what becomes of an offer."""

from secrets import token_hex

from gameserver.codecs.native.conformance.guests import Run, guest, host, match, start
from gameserver.codecs.native.conformance.rules import case
from gameserver.codecs.native.conformance.seats import after_a_quick_match
from gameserver.framework.conformance import check


@case("NP-34.1", "A rematch is in the other's inbox, and its sender hears that it is declined")
def _(t: Run) -> None:
    ada, bo, _seat, played = after_a_quick_match(t)
    scene = ada.enters("rematch", match=played)
    check("the offers", scene["room"].get("offers"), [{"name": bo.name, "state": "open"}])
    bo.ask("inbox", {"type": "inbox", "rematches": [{"id": ada.room}]})
    bo.enters("watch", room=ada.room)
    bo.ask("decline")
    ada.gets("room", change="declined", player=bo.who, room={"offers": [{"state": "declined"}]})
    bo.ask("inbox", {"type": "inbox", "rematches": []})


@case("NP-35.1", "my_rooms marks a turn and new chat, and the scene says what was missed")
def _(t: Run) -> None:
    black, white = match(t)
    with t.setting_up():
        black.ask("step_away")
        white.ask("chat", text="Your move")
    black.ask("my_rooms", {"type": "rooms", "rooms": [{"marks": ["turn", "chat"]}]})
    check("the scene", black.enters("join", room=white.room), {"missed": ["chat"]})
    black.ask("my_rooms", {"type": "rooms", "rooms": [{"marks": ["turn"]}]})


@case("NP-35.2", "A result that a player missed is in its inbox until it is seen")
def _(t: Run) -> None:
    ada, bo = host(t), guest(t, "Bo", secret=f"guest-{token_hex(16)}")
    with t.setting_up():
        bo.enters("join", room=ada.room)
        start(ada, bo)
        bo.ask("step_away")
        ada.ask("resign")
        ended = ada.gets("ended")
    result = {"match": ended["match"]["id"], "outcome": ended["outcome"]}
    bo.ask("inbox", {"type": "inbox", "results": [result]})
    bo.ask("seen", match=result["match"])
    bo.ask("inbox", {"type": "inbox", "results": []})
