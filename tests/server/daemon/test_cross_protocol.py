from itertools import cycle, permutations

import pytest

from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.native import notices as native
from gameserver.codecs.native import requests as native_requests
from gameserver.codecs.objectpackets import messages as packets
from gameserver.codecs.objectpackets.client import ObjectPacketsClient
from gameserver.codecs.superlab import messages as frames
from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.messages import Log, Move
from tests.support.needs import shared_records
from tests.support.superlab import SuperLabClient
from tests.support.tables import fresh_names, gomoku_user, native_guest, native_pair

SHORT_GAME = [(x, y) for x in range(5) for y in range(2)][:9]


class JsonSeat:
    def __init__(self, stack, daemon, name, room):
        self.client = gomoku_user(stack, daemon, name)
        request = requests.JoinRoom(roomId=room) if room else requests.CreateRoom()
        self.client.ask(request, notices.JoinedRoom)
        self.client.send(requests.Prepare())

    def begin(self):
        self.client.wait_for(notices.PlayUser)

    def move(self, x, y):
        self.client.ask(requests.Drop(x=x, y=y), notices.Dropped)

    def hear(self):
        dropped = self.client.wait_for(notices.Dropped)
        return dropped.x, dropped.y

    def has_won(self):
        return self.client.wait_for(notices.ChessEnd).isWin


class XmlSeat:
    def __init__(self, stack, daemon, name, room):
        self.client, self.name = stack.enter_context(XmlBotClient(daemon["xmlbot"])), name
        self.client.hello(name, game="gomoku", room=room and str(room))

    def begin(self):
        assert self.client.params().map == {"width": 15, "height": 15}

    def move(self, x, y):
        self.client.move([x, y])

    def hear(self):
        return self.client.opponent().values

    def has_won(self):
        return self.client.opponent().winner == self.name


class NativeSeat:
    def __init__(self, stack, daemon, name, room):
        self.client = native_guest(stack, daemon, name)
        self.client.join(room) if room else self.client.create_room("gomoku")
        self.client.do("ready")

    def begin(self):
        self.seat = self.client.wait_for(native.Started).seat

    def move(self, x, y):
        self.client.act("place", x=x, y=y)
        self.hear()

    def hear(self):
        return tuple(self.client.wait_for(native.Recorded).entry.actions[0].args.values())

    def has_won(self):
        return self.client.wait_for(native.Ended).outcome.winner == self.seat


def room_of(stack, daemon, name):
    rooms = native_guest(stack, daemon, "browser").rooms()
    return next(room.id for room in rooms if room.members[0].name == name)


@pytest.mark.parametrize(("black", "white"), [*permutations([JsonSeat, XmlSeat, NativeSeat], 2)])
@pytest.mark.parametrize("source", ["ours", "gomocup"])
def test_gomoku_is_played_across_any_two_protocols(daemon, stack, black, white, source):
    game = {"moves": SHORT_GAME, "winner": "black"}
    if source == "gomocup":
        game = shared_records("gomoku/games.jsonl")[1]
    names = fresh_names()
    seats = [black(stack, daemon, names[0], None)]
    seats.append(white(stack, daemon, names[1], room_of(stack, daemon, names[0])))
    for seat in seats:
        seat.begin()
    for step, (mover, (x, y)) in enumerate(zip(cycle([0, 1]), game["moves"]), 1):
        seats[mover].move(x, y)
        if step < len(game["moves"]):
            assert seats[1 - mover].hear() == (x, y)
    winner = ["black", "white"].index(game["winner"])
    assert [seat.has_won() for seat in seats] == [winner == 0, winner == 1]
    assert daemon.match_of(names[0])["winner"] == names[winner]


def test_quick_match_meets_a_bot_and_steps_reach_it_as_one_turn(daemon, stack):
    bot = stack.enter_context(XmlBotClient(daemon["xmlbot"]))
    bot.hello("bot")
    person = native_guest(stack, daemon, "person")
    person.quick_match("paper_soccer")
    bot.params()
    bot.move([0])
    person.act("step", direction=2)
    bot.opponent()
    bot.move([4])
    person.act("step", direction=6)  # back to the centre, so it bounces
    person.act("step", direction=6)
    assert bot.opponent().values == (6, 6)


def test_xml_observer_follows_other_protocols_through_an_undo(daemon, stack):
    black, white = native_pair(stack, daemon, "gomoku", ["Ada", "Bo"])
    black.act("place", x=1, y=2)
    observer = stack.enter_context(XmlBotClient(daemon["xmlbot-2"]))
    assert "Ada vs. Bo" in observer.observe("watcher")
    assert [move.values for move in observer.watch("Ada vs. Bo").entries] == [(1, 2)]
    white.act("place", x=3, y=4)
    assert observer.expect(Move).name == "Bo"
    white.do("undo")
    black.do("undo")
    assert [move.values for move in observer.expect(Log).entries] == [(1, 2)]


def test_native_player_races_in_a_superlab_room(daemon, stack):
    admin = stack.enter_context(SuperLabClient(daemon["superlab"]))
    admin.join("admin")
    admin.send(frames.Map(4))
    guest = native_guest(stack, daemon, "玩家")
    guest.join(room_of(stack, daemon, "admin"))
    assert admin.receive() == frames.Join("玩家".encode(), id=2)
    admin.send(frames.Start(), frames.Move(1, 2))
    assert guest.wait_for(native.Started).view["map"] == 4
    assert guest.wait_for(native.View).view["positions"] == {"0": [1, 2]}
    guest.act("move", x=3, y=4)
    guest.act("claim_win")
    heard = [admin.receive() for _ in range(3)]
    assert heard == [frames.Move(1, 2, id=1), frames.Move(3, 4, id=2), frames.Win(2)]


def test_native_player_cannot_break_a_java_stream(daemon, stack):
    java = stack.enter_context(ObjectPacketsClient(daemon["objectpackets"]))
    java.join("java")
    guest = native_guest(stack, daemon, "guest")
    guest.join(room_of(stack, daemon, "java"))
    guest.act("set_block", entity=1, state="MELTED")
    guest.act("set_block", entity=1, state="BREAK")
    guest.ask(native_requests.Chat(text="hi"), native.Ok)
    assert java.wait_for(packets.BlockState) == packets.BlockState(1, "BREAK")
    assert java.receive() == packets.Chat("guest", "hi")
