"""A crowd comes back at once after a restart, and every one of them is answered."""

import asyncio
import json
import re
import signal
import time
from contextlib import closing

import jwt
import pytest
from websockets.asyncio.client import connect

from gameserver.framework.config import choose_store, read_config
from gameserver.framework.keys import digest
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import transaction
from gameserver.framework.wire.sockets import raise_file_limit
from tests.server.cluster.conftest import Cluster
from tests.support.daemon import Daemon, eventually, listen

PLAYERS, IDLE_MATCHES, BOUND = 5000, 1000, 30
SECRET = "a secret that is long enough for HS256"
CONFIG = f'[auth]\nsecret = "{SECRET}"\naudience = "game"\n' + listen("web", reconnect_grace=45)

pytestmark = pytest.mark.timeout(900)


async def ask(socket, **request):
    await socket.send(json.dumps(request))
    while "id" not in (answer := json.loads(await socket.recv())):
        pass
    assert answer["type"] != "refused", answer
    return answer


def dial(node):
    return connect(f"ws{node.url[4:]}/ws", proxy=None, open_timeout=120, ping_interval=None)


def credentials(node):
    """In turn a guest's, who gets its secret later, a token and a JWT."""

    def add_account(db, number):
        account = sql.add_account(db, f"player {number}", "!", 0)
        sql.add_token(db, digest(token := f"token {number}"), account, None)
        return {"token": token}

    def proof(db, number):
        claims = {"sub": str(number), "aud": "game", "exp": time.time() + 3600}
        if number % 3 == 2:
            return {"jwt": jwt.encode(claims, SECRET)}
        return add_account(db, number) if number % 3 else {}

    with closing(choose_store(read_config(node.config), node.data).connect()) as db:
        return transaction(db, lambda db: [proof(db, number) for number in range(PLAYERS)])


async def seat(nodes, proofs, time_control):
    """Gives the open sockets, and for each player how to log in, its id and its room."""
    turns, sockets = asyncio.Semaphore(50), []

    async def pair(number):
        async with turns:
            players, room = [], None
            for proof in proofs[number : number + 2]:
                sockets.append(socket := await dial(nodes[number // 2 % len(nodes)]))
                welcome = await ask(socket, type="hello", **proof)
                if room is None:
                    terms = {"game": "gomoku", "time_control": time_control}
                    room = (await ask(socket, type="create_room", **terms))["scene"]["room"]["id"]
                else:
                    await ask(socket, type="join", room=room)
                await ask(socket, type="ready")
                players.append((proof or {"secret": welcome["secret"]}, welcome["player"], room))
            return players

    pairs = await asyncio.gather(*map(pair, range(0, len(proofs), 2)))
    return sockets, [player for each in pairs for player in each]


def in_memory(nodes):
    texts = (node.fetch("/metrics")[1] for node in nodes)
    return sum(float(n) for it in texts for n in re.findall(rb"\ngameserver_rooms\S* (\S+)", it))


async def crowd(nodes):
    proofs = credentials(nodes[0])
    sockets, slow = await seat(nodes, proofs[: 2 * IDLE_MATCHES], {"per_move": 3 * 24 * 3600})
    await asyncio.gather(*(each.close() for each in sockets))
    await asyncio.to_thread(eventually, lambda: not in_memory(nodes), 120)
    sockets, quick = await seat(nodes, proofs[2 * IDLE_MATCHES :], None)
    for node in nodes:
        node.stop(signal.SIGKILL)
    for node in nodes:
        node.start()

    async def come_back(number, proof, player, room):
        sockets.append(socket := await dial(nodes[number % len(nodes)]))
        welcome = await ask(socket, type="hello", **proof)
        scene = welcome["scene"] or (await ask(socket, type="join", room=room))["scene"]
        assert (welcome["player"], scene["room"]["id"]) == (player, room)
        assert scene["room"]["match"] is not None

    began = time.monotonic()
    await asyncio.gather(*(come_back(n, *each) for n, each in enumerate(slow + quick)))
    seconds = time.monotonic() - began
    for each in sockets:
        each.transport.abort()
    return seconds


@pytest.mark.parametrize("count", [1, 2])
def test_5000_players_come_back_at_once(count, stack, tmp_path, request):
    raise_file_limit()
    if count == 1:
        nodes = [stack.enter_context(Daemon(tmp_path, CONFIG))]
    else:
        nodes = Cluster(stack, tmp_path, request.getfixturevalue("postgres"), CONFIG).pair()
    seconds = asyncio.run(crowd(nodes))
    print(f"\nOn {count} nodes, all {PLAYERS:,} were in their rooms after {seconds:.1f} s.")
    assert seconds < BOUND
    assert all(node.fetch("/healthz")[0] == 200 and "Traceback" not in node.log for node in nodes)
