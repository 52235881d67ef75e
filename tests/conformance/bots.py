"""A simple bot on each of our clients, for the cases that test a client."""

import asyncio
import time
from random import Random

from gameserver.client import connect
from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.client import GomokuJsonClient
from gameserver.codecs.objectpackets import messages as packets
from gameserver.codecs.objectpackets.client import ObjectPacketsClient
from gameserver.codecs.superlab import messages as frames
from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.messages import GameOver
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.games.paper_soccer import PaperSoccer, Pitch
from gameserver.tools.bots.player import at_random, play_match
from tests.support.superlab import SuperLabClient


def superlab(address):
    with SuperLabClient(address, timeout=None) as client:
        me, is_racing = client.join("Bot"), False
        while me.accepted and (frame := client.receive()) != frames.Leave(me.id):
            if isinstance(frame, frames.Start | frames.Stop | frames.Win):
                is_racing = frame == frames.Start()
            if is_racing and frame in (frames.Start(), frames.Move(1, 2, me.id)):
                time.sleep(0.02)
                client.send(frames.Move(1, 2))


def xmlbot(address):
    with XmlBotClient(address, timeout=None) as client:
        client.hello("Bot")
        params, random = client.params(), Random(2)
        referee = Referee.start(Rules(PaperSoccer), Pitch(**params.map), "", 2)
        me, turn = int(not params.begin), []
        while True:
            if me in referee.position.on_turn:
                step = random.choice(referee.legal_actions(me))
                turn.append(step.args["direction"])
                if referee.play(me, [step]).ends_turn:
                    client.move(turn)
                    turn = []
            elif isinstance(move := client.opponent(), GameOver):
                return
            else:
                referee.play(1 - me, [Action("step", {"direction": d}) for d in move.values])


def gomokujson(address):
    with GomokuJsonClient(address, timeout=None) as client:
        client.log_in("Bot", "secret")
        (rival, *_), *_ = client.ask(requests.GetRoomList(), notices.RoomList).list
        client.ask(requests.JoinRoom(roomId=rival.roomId), notices.JoinedRoom)
        client.send(requests.Prepare())
        free = [(x, y) for x in range(15) for y in range(15)]
        while not isinstance(notice := client.receive(), notices.ChessEnd):
            if isinstance(notice, notices.Dropped):
                free.remove((notice.x, notice.y))
            elif isinstance(notice, notices.PlayUser) and notice.userId == client.user_id:
                client.send(requests.Drop(x=free[0][0], y=free[0][1]))


def objectpackets(address):
    with ObjectPacketsClient(address, timeout=None) as client:
        client.send(packets.ConnectPlayer("Bot"), packets.EntityColor(-1, 1, 0.5, 0.25, 1))
        while True:
            client.wait_for(packets.GameStart)
            client.send(packets.EntityPosition(-1, 1, 2, 0, 0))


def native(address):
    async def play():
        async with connect("{}:{}".format(*address), name="Bot", reconnect_for=0) as me:
            await play_match(await me.quick_match("gomoku"), at_random(Random(1)))

    asyncio.run(play())
