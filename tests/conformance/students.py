"""Two small servers, as a student might write them, with choices and mistakes to switch on."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace

from gameserver.codecs.superlab import codec as frames
from gameserver.codecs.superlab import messages as sl
from gameserver.codecs.xmlbot import codec as xml
from gameserver.codecs.xmlbot import messages as xb
from gameserver.codecs.xmlbot.conformance.pitch import MEASURES, Pitch
from gameserver.protocol import ProtocolError, drain


@contextmanager
def server_that(talk):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError, ProtocolError):
                self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                talk(self.request)

    class Server(socketserver.ThreadingTCPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server.server_address
        server.shutdown()


class Student:
    """Give one to `server_that`. A thread reads each connection, and one lock guards the rest."""

    def __init__(self, *quirks):
        self.quirks = quirks
        self.has_ended = False
        self._lock = threading.Lock()

    def __call__(self, sock):
        decoder = self.decoder()
        try:
            while not self.has_ended and (data := sock.recv(65536)):
                decoder.feed(data)
                with self._lock:
                    for message in drain(decoder):
                        self.received(sock, message)
        finally:
            with self._lock:
                self.lost(sock)

    def send(self, socks, *messages):
        for sock in socks:
            with suppress(OSError):
                sock.sendall(b"".join(map(self.encode, messages)))

    def close(self, socks):
        for sock in socks:
            with suppress(OSError):
                sock.shutdown(socket.SHUT_WR)


class Maze(Student):
    decoder, encode = frames.FrameDecoder, staticmethod(frames.encode)

    def __init__(self, *quirks):
        super().__init__(*quirks)
        self.players, self.map, self.is_racing = {}, 0, False

    def received(self, sock, frame):
        me, others = self.players.get(sock), [each for each in self.players if each is not sock]
        is_admin = sock is next(iter(self.players), None)
        match frame:
            case sl.Join() if not me:
                self.join(sock, frame)
            case sl.Leave():
                self.lost(sock)
            case sl.Map() | sl.Start() if is_admin and not self.is_racing:
                self.map, self.is_racing = getattr(frame, "number", self.map), frame == sl.Start()
                self.send(others, frame)
            case sl.Stop() if self.is_racing and (is_admin or "anyone stops" in self.quirks):
                self.is_racing = False
                self.send(others, frame)
            case sl.Move() | sl.Win() if me and self.is_racing:
                self.is_racing = frame != sl.Win()
                self.send(self.players, replace(frame, id=me.id))

    def join(self, sock, join):
        if self.is_racing:
            self.send([sock], sl.JoinReply(0, accepted=False, admin=False))
            return
        earlier = list(self.players.values())
        free = min(set(range(1, 256)) - {each.id for each in earlier})
        me = replace(join, id=len(earlier) + 1 if "id is the count" in self.quirks else free)
        self.send([sock], sl.JoinReply(me.id, accepted=True, admin=not earlier))
        self.send([sock] * bool(earlier), *earlier, sl.Map(self.map))
        self.send(self.players, me)
        self.players[sock] = me

    def lost(self, sock):
        if sock is next(iter(self.players), None):
            for other, it in list(self.players.items())[1:]:
                self.send([other], sl.Leave(it.id))
            self.close(self.players)
            self.players, self.map = {}, 0
            self.is_racing &= "the race goes on" in self.quirks
            self.has_ended = "ends with its admin" in self.quirks
        elif me := self.players.pop(sock, None):
            self.send(self.players, sl.Leave(me.id))


@dataclass
class Game:
    names: dict
    pitch: Pitch
    turns: int = 0
    entries: list = field(default_factory=list)
    eyes: list = field(default_factory=list)

    @property
    def title(self):
        return " vs. ".join(self.names.values())


class Soccer(Student):
    decoder, encode = xml.MessageDecoder, staticmethod(xml.encode)

    def __init__(self, *quirks, directions=range(8)):
        super().__init__(*quirks)
        directions = list(directions)
        self.pitch = Pitch(directions)
        if "goals at the top and bottom" in quirks:
            self.pitch = Pitch(directions[-2:] + directions[:-2], width=8, height=10)
        self.waiting, self.games, self.strikes = {}, {}, {}

    def received(self, sock, message):
        game = self.games.get(sock)
        running = {each.title: each for each in self.games.values()}
        match message:
            case xb.Confirmation():
                pass
            case xb.Hello(role="observer"):
                self.send([sock], xb.Confirmation(message.id), xb.Games("1", tuple(running)))
            case xb.Hello() if not game and sock not in self.waiting:
                self.seat(sock, message)
            case xb.Pick(title=title) if game := running.get(title):
                game.eyes.append(sock)
                names = tuple(game.names.values())
                entries = () if "no history" in self.quirks else tuple(game.entries)
                log = xb.Log("1", entries, names, MEASURES, names[0])
                self.send([sock], xb.Confirmation(message.id), log)
            case xb.Move() if game and sock is list(game.names)[game.turns % 2]:
                self.move(sock, game, message)
            case _:
                self.send([sock], xb.Confirmation(message.id, "Not now."))
                self.lost(sock)

    def seat(self, sock, hello):
        self.send([sock], xb.Confirmation(hello.id))
        self.waiting[sock] = hello.name
        if len(self.waiting) == 2:
            game, self.waiting = Game(self.waiting, deepcopy(self.pitch)), {}
            for each, side in zip(game.names, (-1, 1), strict=True):
                self.games[each] = game
                self.send([each], xb.Params("1", MEASURES, side, begin=side < 0))

    def move(self, sock, game, move):
        pitch = game.pitch if "refused lines stay" in self.quirks else deepcopy(game.pitch)
        ball, values = pitch.ball, move.values
        if "cuts a long turn" in self.quirks and not deepcopy(pitch).why_illegal(values[:1]):
            values = values[:1]
        if why := pitch.why_illegal(values):
            pitch.ball = ball
            self.send([sock], xb.Confirmation(move.id, why))
            self.log(game, xb.LoggedError(game.names[sock], why))
            self.strikes[sock] = self.strikes.get(sock, 0) + 1
            if self.strikes[sock] == 3:
                self.lost(sock)
            return
        game.pitch, game.turns, self.strikes[sock] = pitch, game.turns + 1, 0
        self.send([sock], xb.Confirmation(move.id))
        self.log(game, xb.Move("1", values, time="0:01.00"))
        other = list(game.names)[game.turns % 2]
        if not pitch.is_over:
            self.send([other], xb.Move("1", values))
        elif abs(pitch.ball[1]) > 1:
            self.end(game, other)
        else:
            scorer = (pitch.ball[0] > 0) != ("the defender wins" in self.quirks)
            self.end(game, sock if "the kicker wins" in self.quirks else list(game.names)[scorer])

    def log(self, game, entry):
        game.entries.append(entry)
        self.send(game.eyes, xb.Log("1", (entry,)))

    def end(self, game, winner):
        self.send([*game.names, *game.eyes], xb.GameOver("1", game.names[winner]))
        self.close([*game.names, *game.eyes])
        for each in game.names:
            del self.games[each]

    def lost(self, sock):
        self.waiting.pop(sock, None)
        if game := self.games.get(sock):
            self.end(game, next(each for each in game.names if each is not sock))
        self.close([sock])
