"""Every frame that each client gets is kept, and searched for what it must not know."""

import json
import re
from contextlib import ExitStack

import pytest

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import NativeClient, Refused
from tests.support.daemon import listen
from tests.support.plugins import EXAMPLES, Netcat

HANDS = [["2H", "3H", "AC"], ["KH", "QH", "JS"], ["9D", "8D", "7S"]]
STACKED = f"""
from whist import Whist

class Stacked(Whist):
    name = "stacked"

    def setup(self, table):
        super().setup(table)
        self.hands = {HANDS}
"""


class Tapped(NativeClient):
    def __init__(self, daemon, frames, name, **credentials):
        super().__init__(daemon["web"], 30)
        decode = self._decode
        self._decode = lambda text: frames.append(text) or decode(text)
        self.daemon, self.frames, self.name = daemon, frames, name
        self.hello(name, **credentials)

    def pry(self):
        """Ask for everything that there is to ask for."""
        self.look()
        self.rooms()
        self.legal_actions()
        self.ask(requests.Plain(type="draw"), notices.Drawn)

    def again(self):
        return Tapped(self.daemon, self.frames, self.name, secret=self.welcome.secret)


def public_pages(daemon, match):
    pages = [daemon.fetch(path) for path in ("/api/matches?limit=1", f"/api/matches/{match}")]
    assert all(b'"running"' in body for _, body in pages)
    return [body.decode() for _, body in pages]


def cards_in(texts):
    """In either spelling: the state's, or the drawing's."""
    text = " ".join(texts).translate(str.maketrans("♣♦♥♠", "CDHS"))
    return {card for hand in HANDS for card in hand if card in text}


def test_a_hand_reaches_only_its_holder(start_daemon, stack, tmp_path, lines_env):
    (tmp_path / "stacked.py").write_text(STACKED)
    daemon = start_daemon(
        listen("web") + listen("lines", game="stacked", room_size=3),
        args=["--game", EXAMPLES / "whist.py", "--game", tmp_path / "stacked.py"],
        env=lines_env,
    )
    typist = stack.enter_context(Netcat(daemon["lines"]))
    room = int(typist.ask("hello Typist").split()[1])
    holder, third, watcher, latecomer = (
        stack.enter_context(Tapped(daemon, [], name)) for name in ("Holder", "Third", "W", "L")
    )
    watcher.watch(room)
    holder.join(room)
    third.join(room)
    match = third.wait_for(notices.Started).room.match.id

    with pytest.raises(Refused, match="not your turn"):
        holder.act("play", card="JS")
    assert typist.ask("play 2H") == "ok"
    with pytest.raises(Refused, match="follow suit, with KH or QH"):
        holder.act("play", card="JS")
    third, holder = stack.enter_context(third.again()), stack.enter_context(holder.again())
    latecomer.watch(room)
    for client in (holder, third, watcher, latecomer):
        client.pry()
    holder.act("play", card="KH")
    for client in (holder, third, watcher, latecomer):
        client.pry()
    assert typist.ask("play 3H") == "error It is not your turn."

    played = {"2H", "KH"}
    for hand, heard in zip(HANDS, (typist.heard, holder.frames, third.frames), strict=True):
        assert cards_in(heard) == played | set(hand)
    for heard in (watcher.frames, latecomer.frames, public_pages(daemon, match)):
        assert cards_in(heard) == played


def without_ids_and_times(text):
    varying = "id|player|secret|at|ms|time_left|left|started_at|decision"
    text = re.sub(rf'"({varying})":("[^"]*"|[\d.]+|\[[\d.,]*\])', r'"\1":0', text)
    return json.loads(re.sub(r"Room \d+", "Room", text))


def heard_after_choosing(daemon, sign):
    with ExitStack() as stack:
        chooser, rival, watcher = (
            stack.enter_context(Tapped(daemon, [], name)) for name in ("Chooser", "Rival", "W")
        )
        room = chooser.quick_match("rps").room.id
        watcher.watch(room)
        rival.join(room)
        match = rival.wait_for(notices.Started).room.match.id
        chooser.act("choose", sign=sign)
        with pytest.raises(Refused):
            chooser.act("choose", sign=sign)
        rival.look()
        rival = stack.enter_context(rival.again())
        for client in (chooser, rival, watcher):
            client.pry()
        heard = {client.name: list(client.frames) for client in (chooser, rival, watcher)}
        heard["api"] = public_pages(daemon, match)
        rival.do("resign")
        watcher.wait_for(notices.Farewell)
    return {who: list(map(without_ids_and_times, texts)) for who, texts in heard.items()}


def test_what_others_hear_does_not_depend_on_a_choice(start_daemon):
    # The three words are in every drawing and list of actions, so a search could not tell.
    daemon = start_daemon(listen("web"), args=["--game", EXAMPLES / "rock_paper_scissors.py"])
    rock, paper = (heard_after_choosing(daemon, sign) for sign in ("rock", "paper"))
    assert rock.pop("Chooser") != paper.pop("Chooser")
    assert rock == paper
