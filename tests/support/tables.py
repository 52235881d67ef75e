"""Seating real clients at a real daemon."""

from itertools import count

from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.client import GomokuJsonClient
from gameserver.codecs.native.client import NativeClient
from gameserver.codecs.superlab import messages as frames
from gameserver.codecs.xmlbot.client import XmlBotClient
from tests.support.superlab import SuperLabClient

PATIENCE = 30
_numbers = count()


def fresh_names():
    number = next(_numbers)
    return f"first{number}", f"second{number}"


def xml_pair(stack, daemon, names=None, listener="xmlbot", **extras):
    """Two bots that have their params. The first begins."""
    bots = []
    for name in names or fresh_names():
        bots.append(stack.enter_context(XmlBotClient(daemon[listener], PATIENCE)))
        bots[-1].hello(name, **extras)
        bots[-1].name = name
    for bot in bots:
        bot.secret = bot.params().resume
    return bots


def gomoku_user(stack, daemon, name):
    client = stack.enter_context(GomokuJsonClient(daemon["gomokujson"], PATIENCE))
    client.log_in(name, "password")
    return client


def gomoku_start(owner, guest):
    """Open a room, and get as far as the first move, which is the owner's."""
    room = owner.ask(requests.CreateRoom(), notices.JoinedRoom).roomId
    guest.ask(requests.JoinRoom(roomId=room), notices.JoinedRoom)
    for client in owner, guest:
        client.send(requests.Prepare())
    for client in owner, guest:
        client.wait_for(notices.PlayUser)
    return owner, guest


def gomoku_pair(stack, daemon, names=None):
    return gomoku_start(*(gomoku_user(stack, daemon, name) for name in names or fresh_names()))


def native_guest(stack, daemon, name, **credentials):
    client = stack.enter_context(NativeClient(daemon["web"], PATIENCE))
    client.hello(name, **credentials)
    return client


def native_pair(stack, daemon, game, names=None):
    clients = [native_guest(stack, daemon, name) for name in names or fresh_names()]
    for client in clients:
        client.quick_match(game)
    return clients


def racers(stack, daemon, names=None):
    """Players in a running race. The first is the admin."""
    clients = []
    for name in names or fresh_names():
        clients.append(stack.enter_context(SuperLabClient(daemon["superlab"], PATIENCE)))
        clients[-1].id = clients[-1].join(name).id
    clients[0].send(frames.Start())
    for client in clients[1:]:
        client.wait_for(frames.Start)
    return clients
