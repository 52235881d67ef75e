"""Whole games over real sockets, against results that others recorded."""

import subprocess
from contextlib import ExitStack
from itertools import cycle

import pytest

from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.objectpackets import messages as packets
from gameserver.codecs.objectpackets.client import ObjectPacketsClient
from gameserver.codecs.superlab import messages as frames
from gameserver.codecs.xmlbot.client import Refused
from gameserver.codecs.xmlbot.messages import GameOver, Move
from tests.support.needs import ROOT, program, shared_records
from tests.support.streams import NAMES
from tests.support.tables import gomoku_pair, gomoku_start, gomoku_user, racers, xml_pair

pytestmark = pytest.mark.long


def play_turns(bots, turns):
    """Gives what the opponent heard after the last one."""
    heard = None
    for number, turn in enumerate(turns):
        assert not isinstance(heard, GameOver)
        bots[number % 2].move(turn)
        heard = bots[1 - number % 2].opponent()
        assert isinstance(heard, GameOver) or heard == Move("1", tuple(turn))
    return heard


@pytest.mark.parametrize("file", ["games", "real_games"])
def test_paper_soccer_games_give_their_results(daemon, file):
    for game in shared_records(f"paper_soccer/{file}.jsonl"):
        with ExitStack() as stack:
            bots = xml_pair(stack, daemon)
            winner = bots[game["winner"]].name
            assert play_turns(bots, game["turns"]).winner == winner
        match = daemon.match_of(winner)
        assert (match["winner_seat"], match["note"]) == (
            game["winner"],
            game["end"].replace("_", " "),
        )
        steps = [step for turn in game["turns"] for step in turn]
        assert [action["args"]["direction"] for action in match["actions"]] == steps


CAUSES = {
    "along_border": "along the border",
    "off_pitch": "leaves the pitch",
    "edge_reused": "edge has been used",
    "continued_after_turn_ended": "turn ended",
    "stopped_while_bounce_due": "another step must follow",
    "bad_direction": "direction: Input should be",
}


def test_every_illegal_turn_is_refused_at_its_step(daemon):
    for case in shared_records("paper_soccer/illegal.jsonl"):
        with ExitStack() as stack:
            bots = xml_pair(stack, daemon)
            heard = play_turns(bots, case["before"])
            with pytest.raises((Refused, EOFError, ConnectionError)) as refusal:
                bots[len(case["before"]) % 2].move(case["turn"])
        assert isinstance(heard, GameOver) == (case["reason"] == "game_over")
        if case["reason"] in CAUSES:
            step = min(case["step"] + 1, len(case["turn"]))
            assert refusal.match(f"^Step {step} .*{CAUSES[case['reason']]}")
        assert len(daemon.match_of(bots[0].name)["actions"]) == sum(map(len, case["before"]))


@pytest.mark.parametrize("file", ["games", "draws"])
def test_gomoku_games_give_their_results(daemon, stack, file):
    players = [gomoku_user(stack, daemon, f"{colour} of {file}") for colour in ("black", "white")]
    for game in shared_records(f"gomoku/{file}.jsonl"):
        gomoku_start(*players)
        for step, (player, (x, y)) in enumerate(zip(cycle(players), game["moves"]), 1):
            player.send(requests.Drop(x=x, y=y))
            for each in players:
                dropped = each.wait_for(notices.Dropped)
                assert (dropped.step, dropped.x, dropped.y) == (step, x, y)
        winner = {"black": 0, "white": 1}.get(game.get("winner"))
        assert [each.expect(notices.ChessEnd).isWin for each in players] == [
            winner == 0,
            winner == 1,
        ]
        match = daemon.match_of(players[0].name)
        assert (match["status"], match["winner_seat"]) == ("finished", winner)
        assert [list(action["args"].values()) for action in match["actions"]] == game["moves"]
        for each in players:
            each.ask(requests.ExitRoom(), notices.ExitedRoom)


def test_two_players_on_a_jvm_exchange_every_packet_type(daemon, tmp_path):
    sources = (ROOT / "examples/java").rglob("*.java")
    subprocess.run([program("javac"), "-d", tmp_path, *sources], check=True)
    command = [program("java"), "-cp", tmp_path, "CoinRacers", *map(str, daemon["objectpackets"])]
    run = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Packet types seen: 14 of 14" in run.stdout
    assert int(run.stdout.split("Positions received: ")[1].split()[0]) > 5000
    match = daemon.match_of("Tõnu 🐢")
    assert (match["winner"], match["scores"], match["refereed"]) == ("Tõnu 🐢", [7, 3], False)


@pytest.mark.parametrize("name", NAMES)
def test_names_survive_every_protocol_and_the_journal(daemon, name):
    def recorded(protocol):
        match = daemon.match_of(name)
        return (match["players"], match["protocols"]) == (names, [protocol] * 2)

    names = [f"other {NAMES.index(name)}", name]
    with ExitStack() as stack:
        other, named = xml_pair(stack, daemon, names)
        other.close()
        assert named.opponent().winner == name
    assert recorded("xmlbot")

    with ExitStack() as stack:
        other, _ = racers(stack, daemon, names)
        assert other.expect(frames.Join).name == name.encode()
    assert recorded("superlab")

    with ExitStack() as stack:
        other, named = (
            stack.enter_context(ObjectPacketsClient(daemon["objectpackets"])) for _ in names
        )
        other.join(names[0])
        named.join(name)
        assert other.wait_for(packets.NewPlayer).name == name
        named.send(packets.GameStart())
        other.wait_for(packets.GameStart)
    assert recorded("objectpackets")

    # Last, since it makes accounts, and guests of those names are marked from then on.
    with ExitStack() as stack:
        other, named = gomoku_pair(stack, daemon, names)
        named.send(requests.ConcedeDefeat())
        assert other.wait_for(notices.UserEnd).user == name
        for each in other, named:
            each.ask(requests.ExitRoom(), notices.ExitedRoom)
    assert recorded("gomokujson")
