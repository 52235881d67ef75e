import asyncio
import inspect
import json
from contextlib import asynccontextmanager, suppress
from functools import wraps
from random import Random

import pytest
from websockets.asyncio.client import connect as open_socket
from websockets.asyncio.server import serve

from gameserver import TimeControl
from gameserver.client import Disconnected, Refused, connect
from gameserver.tools.bots.player import at_random, play_match
from tests.support.daemon import Daemon, listen
from tests.support.needs import ROOT
from tests.support.plugins import EXAMPLES
from tests.support.relay import Relay

COUNTING = """
from gameserver import Game, IllegalMove, Turn, action

class Counting(Game):
    '''Every move is the same, and a player may make many in a row.'''

    name = "counting"
    seats = ("a", "b")
    count: int = 0

    @action
    def add(self, turn: Turn, step: int = 1) -> None:
        if step < 1:
            raise IllegalMove("Count upwards.", least=1)
        self.count += step
        if self.count >= 10:
            turn.win()
        else:
            turn.keep()
"""


def in_asyncio(test):
    @wraps(test)
    def run(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), 60))

    run.__signature__ = inspect.signature(test)
    return run


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("daemon")
    (folder / "counting.py").write_text(COUNTING)
    games = [folder / "counting.py", EXAMPLES / "whist.py", EXAMPLES / "rock_paper_scissors.py"]
    games += EXAMPLES / "light_cycles.py", ROOT / "tests/support/auction.py"
    with Daemon(folder, listen("web"), [f"--game={game}" for game in games]) as daemon:
        yield daemon


@pytest.fixture
def relay(daemon):
    with Relay(lambda: daemon["web"]) as relay:
        yield relay


@asynccontextmanager
async def counting(near, far, game="counting", time_control=None, **options):
    """A running match, as the one who is on turn and connects to `near` sees it, and the other."""
    async with connect(near, name="Ada", **options) as ada, connect(far, name="Bo") as bo:
        mine = await ada.create_room(game, listed=False, time_control=time_control)
        theirs = await bo.join(mine.id, mine.key)
        await mine.ready()
        await theirs.ready()
        await mine.until(lambda: mine.match)
        assert mine.is_my_turn
        yield mine, theirs


@pytest.mark.parametrize(("game", "seats"), [("gomoku", 2), ("whist", 3), ("rps", 2)])
@in_asyncio
async def test_patched_views_are_the_servers_own_through_a_match(daemon, game, seats):
    async def play(random):
        async with connect(daemon.url) as me:
            room = await me.quick_match(game)
            if room.info.policy != "automatic":
                await room.ready()
            async for view in room.turns():
                if game != "rps":  # there the view may change at any moment
                    history = tuple(room.history)
                    scene = await room.look()
                    assert (view, history) == (scene.view, scene.history)
                action = random.choice((await room.legal_actions())[:2])
                await room.act(action.name, **action.args)
            await room.leave()
            assert me.room is None
            return room.outcome

    first, *others = await asyncio.gather(*(play(Random(n)) for n in range(seats)))
    assert (first.status, others) == ("finished", [first] * (seats - 1))


@in_asyncio
async def test_a_real_time_match_is_followed_tick_by_tick(daemon):
    async def play():
        async with connect(daemon.url) as me:
            room, views = await me.quick_match("light_cycles"), []
            if room.info.policy != "automatic":
                await room.ready()
            async for view in room.turns():
                views.append(view)
                if len(views) == 1:
                    first, *_ = await room.legal_actions()
                    await room.act(first.name, **first.args)
            assert views[0] != views[-1]
            return room.view, room.outcome

    first, second = await asyncio.gather(play(), play())
    assert first == second


@in_asyncio
async def test_a_refused_turn_is_offered_again(daemon):
    async with counting(daemon.url, daemon.url) as (room, _):
        steps, refusals = [0, 4, -1, 6], []
        async for _ in room.turns():
            try:
                await room.act("add", step=steps.pop(0))
            except Refused as it:
                refusals.append((it.code, it.reason, it.hint))
        assert refusals == [("illegal", "Count upwards.", {"least": 1})] * 2
        assert (room.view, room.outcome.winner, steps) == ({"count": 10}, room.seat, [])


@pytest.mark.parametrize("lost", ["request", "answer"])
@in_asyncio
async def test_an_act_in_flight_is_played_once(daemon, relay, lost):
    async with counting(relay.url, daemon.url) as (room, _):
        for count in 1, 2, 3:
            relay.cut_at_next(lost)
            await room.act("add")
            assert room.view == (await room.look()).view == {"count": count}


@pytest.mark.parametrize("action", ["nod", "wave"])
@in_asyncio
async def test_a_transient_act_whose_answer_is_lost_is_not_sent_again(daemon, relay, action):
    async with counting(relay.url, daemon.url, "auction") as (room, _):
        relay.cut_at_next("answer")
        with pytest.raises(Disconnected):
            await room.act(action)
        await room.act("bet", chips=5)
        assert (await room.look()).view == {"lot": 1, "bets": [[0, 5]], "nods": 1}


@in_asyncio
async def test_an_act_that_was_not_transient_this_time_is_known_by_its_number(daemon, relay):
    async with counting(relay.url, daemon.url, "auction") as (room, _):
        await room.act("bet", chips=5)
        relay.cut_at_next("answer")
        await room.act("wave")
        assert (await room.look()).view["nods"] == 1


@in_asyncio
async def test_a_transient_act_is_not_called_unplayed_when_the_match_has_ended(daemon, relay):
    async with counting(relay.url, daemon.url, "auction") as (room, theirs):
        relay.is_down = True
        relay.cut_at_next("answer")
        acting = asyncio.create_task(room.act("nod"))
        await theirs.until(lambda: not theirs.members[0].present)
        await theirs.resign()
        relay.is_down = False
        with pytest.raises(Disconnected):
            await acting


@in_asyncio
async def test_the_view_shows_an_act_on_a_server_that_gives_no_decision(daemon):
    def as_of_old(fields):
        return {k: v for k, v in fields.items() if k not in ("decision", "transient_actions")}

    async def older_server(near):
        async def pass_requests():
            async for text in near:
                await far.send(text)
            await far.close()

        async with open_socket(f"{daemon.url.replace('http', 'ws')}/ws", proxy=None) as far:
            passing = asyncio.create_task(pass_requests())
            async for text in far:
                message = json.loads(text, object_hook=as_of_old)
                if message["type"] == "entry":
                    await asyncio.sleep(0.05)  # so that it is not read together with the answer
                await near.send(json.dumps(message))
            await passing

    async with serve(older_server, "127.0.0.1", 0) as server:
        url = "http://{}:{}".format(*server.sockets[0].getsockname())
        async with counting(url, daemon.url) as (room, _):
            steps = [0, 4, 6]
            async for view in room.turns():
                with suppress(Refused):
                    await room.act("add", step=(step := steps.pop(0)))
                assert room.view == {"count": view["count"] + step}
            assert room.outcome.winner == room.seat


@in_asyncio
async def test_a_lost_answer_to_the_winning_move_still_gives_the_outcome(daemon, relay):
    async with counting(relay.url, daemon.url) as (room, _):
        async for _ in room.turns():
            relay.cut_at_next("answer")
            await room.act("add", step=10)
        assert room.outcome.winner == room.seat


@in_asyncio
async def test_a_lost_act_is_not_played_in_a_match_that_has_moved_on(daemon, relay):
    async with counting(relay.url, daemon.url) as (room, theirs):
        for _ in range(2):  # these must not be taken for the lost one
            await room.act("add")
        relay.is_down = True
        relay.cut_at_next("request")
        acting = asyncio.create_task(room.act("add"))
        await theirs.until(lambda: not theirs.members[0].present)
        await theirs.resign()
        relay.is_down = False
        with pytest.raises(Refused, match="was not played"):
            await acting
        assert (room.outcome.reason, room.outcome.winner) == ("resigned", room.seat)


@in_asyncio
async def test_an_act_for_a_lot_that_has_timed_out_does_not_buy_the_next(daemon):
    async with counting(daemon.url, daemon.url, "auction", {"per_move": 1}) as (room, _):
        lots, codes = [], set()
        async for view in room.turns():
            lots.append(view["lot"])
            await room.until(lambda: room.view["lot"] > lots[0])
            try:
                await room.act("bet", chips=100)
            except Refused as it:
                codes.add(it.code)
        assert (codes, room.view["bets"]) == ({"out_of_turn"}, [[lots[-1], 100]])


@in_asyncio
async def test_a_lost_act_is_not_played_for_the_next_lot(daemon, relay):
    async with counting(relay.url, daemon.url, "auction", {"per_move": 1}) as (room, theirs):
        relay.is_down = True
        relay.cut_at_next("request")
        lot, acting = room.view["lot"], asyncio.create_task(room.act("bet", chips=5))
        await theirs.until(lambda: theirs.view and theirs.view["lot"] > lot)
        relay.is_down = False
        with pytest.raises(Refused) as caught:
            await acting
        assert (caught.value.code, room.view["bets"]) == ("interrupted", [])


@in_asyncio
async def test_overlapping_acts_are_each_played_once_across_a_restart(daemon, relay):
    async with counting(relay.url, daemon.url, "auction") as (room, theirs):
        await room.act("nod")
        relay.is_down = True
        relay.cut_at_next("answer")
        bets = (room.act("bet", chips=chips) for chips in ("5", "5", 0, 6))
        acting = asyncio.gather(*bets, return_exceptions=True)
        await theirs.until(lambda: theirs.view and theirs.view["bets"])
        await asyncio.to_thread(daemon.restart)
        relay.is_down = False
        assert [it and it.code for it in await acting] == [None, None, "illegal", None]
        assert room.view["bets"] == [[0, 5], [1, 5], [2, 6]]


@in_asyncio
async def test_chat_is_neither_lost_nor_repeated_with_the_connection(daemon, relay):
    async with counting(relay.url, daemon.url) as (room, theirs):
        heard = []
        room.on("chat", lambda line: heard.append(line.text))
        await theirs.say("Go")
        await room.until(lambda: heard)
        relay.is_down = True
        relay.cut()
        for text in "Go", "Now":
            await theirs.say(text)
        relay.is_down = False
        await room.look()
        assert heard == [line.text for line in room.chat] == ["Go", "Go", "Now"]


@in_asyncio
async def test_a_refused_start_gives_its_reason_and_nobody_is_ready(daemon):
    async with connect(daemon.url) as me:
        room, heard = await me.create_room("cancelled"), []
        room.on("start_refused", lambda news: heard.append(news.reason))
        await room.ready()
        await room.until(lambda: heard)
        assert (heard, room.members[0].ready) == (["There is <b>nothing</b> to sell."], False)


@in_asyncio
async def test_players_and_watchers_carry_on_after_a_kill(daemon, relay):
    async with counting(relay.url, relay.url) as (room, theirs), connect(relay.url) as eye:
        watched, heard = await eye.watch(room.id, room.key), []
        eye.on("disconnected", lambda _: heard.append("down"))
        eye.on("reconnected", lambda _: heard.append("up"))
        await room.act("add", step=3)
        await asyncio.to_thread(daemon.restart)
        await room.act("add", step=2)
        for each in theirs, watched:
            await each.until(lambda each=each: each.view == {"count": 5})
        await watched.look()
        assert (heard, watched.view, watched.seat) == (["down", "up"], {"count": 5}, None)


@in_asyncio
async def test_with_several_slow_matches_it_comes_back_to_the_one_that_it_was_in(daemon, relay):
    login = {"password": "long enough", "create": True}
    async with connect(relay.url, name="Many", **login) as me, connect(daemon.url) as rival:
        rooms = []
        for _ in range(3):
            rooms.append(await me.quick_match("counting", time_control={"per_move": 86400}))
            await rival.quick_match("counting", time_control={"per_move": 86400})
            await rival.step_away()
            await me.step_away()
        assert [each.id for each in await me.my_rooms()] == [each.id for each in rooms]
        room = await me.join(rooms[1].id)
        for count, interrupt in enumerate([relay.cut, daemon.restart], 1):
            await asyncio.to_thread(interrupt)
            await room.act("add")
            assert (me.room, (await room.look()).view) == (room, {"count": count})
        await me.step_away()
        relay.cut()
        assert (len(await me.my_rooms()), me.room) == (3, None)


@in_asyncio
async def test_it_gives_up_when_the_daemon_stays_away(daemon, relay):
    async with counting(relay.url, daemon.url, reconnect_for=0.05) as (room, _):
        relay.is_down = True
        relay.cut()
        with pytest.raises(Disconnected, match="could not be made again"):
            await room.act("add")
    with pytest.raises(Disconnected, match="No daemon answers"):
        async with connect(relay.url):
            pass


@in_asyncio
async def test_a_superseded_client_does_not_fight_for_its_seat(daemon):
    async with connect(daemon.url, name="Twin", password="long enough", create=True) as first:
        room = await first.create_room("gomoku")
        async with connect(daemon.url, token=first.token) as second:
            assert second.room.id == room.id
            with pytest.raises(Disconnected, match="Another connection"):
                await room.closed()
            await second.room.leave()
    with pytest.raises(Refused, match="password is wrong"):
        async with connect(daemon.url, name="Twin", password="no"):
            pass


@in_asyncio
async def test_chat_clocks_and_callbacks(daemon, caplog):
    times = TimeControl(bank=300, increment=2)
    async with connect(daemon.url, name="Ada") as ada, connect(daemon.url, name="Bo") as bo:
        mine = await ada.create_room("gomoku", "Ours", time_control=times)
        assert "Ours" in [each.name for each in await bo.rooms("gomoku")]
        theirs = await bo.join(mine.id)
        theirs.on("chat", lambda _: 1 / 0)
        theirs.on("chat", lambda _: theirs.ready())
        await mine.ready()
        await mine.say("Ready?")
        await theirs.until(lambda: theirs.match)
        assert [(it.player.name, it.text) for it in theirs.chat] == [("Ada", "Ready?")]
        assert "ZeroDivisionError" in caplog.text
        running, resting = theirs.clocks.banks
        assert theirs.clocks.banks[0] < running < resting == 300
        with pytest.raises(ValueError, match="no event 'chnage'"):
            mine.on("chnage", print)
        await mine.leave()
        await theirs.until(lambda: theirs.outcome)
        assert (ada.room, theirs.outcome.reason) == (None, "left")


@in_asyncio
async def test_friends_choose_their_seats_and_join_by_a_code(daemon):
    async with connect(daemon.url) as ada, connect(daemon.url) as bo:
        mine = await ada.create_room("counting", listed=False, code=True, seat=0)
        with pytest.raises(Refused, match="chosen that seat"):
            await bo.join(mine.id, mine.key, seat=0)
        await mine.take_seat(None)
        theirs = await bo.join_by_code(mine.code.lower(), seat=0)
        assert (theirs.code, theirs.me.chosen_seat, theirs.is_host) == (mine.code, 0, False)
        await mine.ready()
        await theirs.ready()
        await mine.until(lambda: mine.match)
        assert (mine.seat, mine.is_host, mine.is_screen) == (1, True, False)


@pytest.mark.long
@pytest.mark.parametrize("login", [{}, {"password": "a long one", "create": True}])
@in_asyncio
async def test_a_screen_is_the_host_again_after_restarts_and_a_reload(daemon, relay, login):
    async def restart():
        await asyncio.to_thread(daemon.restart)
        for room in screen, first, second:
            await room.look()

    async with connect(relay.url) as ada, connect(relay.url) as bo:
        async with connect(relay.url, name="TV", **login) as tv:
            screen = await tv.create_room("counting", play=False, code=True)
            first, second = [await each.join_by_code(screen.code) for each in (ada, bo)]
            await restart()
            await screen.start()
            await restart()
            await first.act("add")
            await screen.until(lambda: screen.view == {"count": 1})
            assert (screen.is_closed, screen.is_host, screen.me) == (False, True, None)
        async with connect(relay.url, name="TV", secret=tv.secret, **login) as tv:
            assert (tv.room.is_screen, tv.room.code, first.is_host) == (True, screen.code, False)
            await tv.room.leave()
            await first.closed()


@in_asyncio
async def test_marks_a_missed_result_and_a_rematch_wait_for_a_player_who_declines(daemon):
    slow = {"per_move": 86_400}
    async with (
        connect(daemon.url, name="Ada") as ada,
        connect(daemon.url, name="Bo", secret=f"guest-{'b0' * 16}") as bo,
    ):
        mine = await ada.quick_match("counting", time_control=slow, seat=1)
        await bo.quick_match("counting", time_control=slow)
        await bo.step_away()
        await mine.say("Hello?")
        assert [each.marks for each in await bo.my_rooms()] == [("turn", "chat")]
        assert (await bo.join(mine.id)).missed == ("chat",)
        await bo.step_away()
        with pytest.raises(Refused, match="no offer"):
            await bo.decline(mine.id)
        assert (len(await bo.my_rooms()), bo.room) == (1, None)
        await mine.resign()
        await mine.closed()
        (result,) = (await bo.inbox()).results
        again = await ada.rematch(result.match)
        (offer,) = (await bo.inbox()).rematches
        await bo.seen(result.match)
        await bo.decline(offer.id, offer.key)
        await again.until(lambda: again.offers[0].state == "declined")
        inbox = await bo.inbox()
        assert (result.outcome.winner, inbox.rematches, inbox.results, bo.room) == (0, (), (), None)


@in_asyncio
async def test_a_bot_that_is_left_alone_with_a_screen_stays(daemon):
    async with connect(daemon.url) as tv, connect(daemon.url) as bot, connect(daemon.url) as ada:
        screen = await tv.create_room("gomoku", play=False)
        playing = asyncio.create_task(play_match(await bot.join(screen.id), at_random(Random(0))))
        await (await ada.join(screen.id)).leave()
        await ada.join(screen.id)
        await screen.start()
        await screen.until(lambda: screen.history)
        await screen.stop()
        assert (await playing).players[0] == bot.player
