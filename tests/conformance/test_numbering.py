"""`conform xmlbot --client` finds out how a client numbers the directions."""

import threading
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import partial
from random import Random

import pytest
from click.testing import CliRunner

from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.conformance.pitch import Pitch
from gameserver.tools.cli import main
from gameserver.tools.cli.commands import conform
from gameserver.tools.cli.errors import CONNECTION_FAULTS


def aims_at_its_goal(numbering, address):
    """It gives up on a turn that is illegal by its own numbering."""
    with XmlBotClient(address, timeout=None) as client:
        client.hello("Bot")
        params, pitch, random = client.params(), Pitch(numbering), Random(3)
        is_on_turn = params.begin
        while is_on_turn or not pitch.why_illegal(getattr(client.opponent(), "values", ())):
            if pitch.is_over:
                return
            tries = [deepcopy(pitch) for _ in range(5)]
            turns = {each: each.play_at_random(random) for each in tries}
            pitch = max(tries, key=lambda each: params.side * each.ball[0])
            client.move(turns[pitch])
            is_on_turn = False


def never_bounces(address):
    with XmlBotClient(address, timeout=None) as client:
        client.hello("Bot")
        if not client.params().begin:
            client.opponent()
        client.move([1, 1, 1])


def conform_to(bot, monkeypatch, *options):
    """The bot runs in a thread, since the search starts it many times."""

    @contextmanager
    def launch(_command, address, _transcript):
        def play():
            with suppress(*CONNECTION_FAULTS):
                bot(address)

        threading.Thread(target=play, daemon=True).start()
        yield lambda: None

    monkeypatch.setattr(conform, "run_command", launch)
    words = "conform xmlbot --run {port} --only XB-7 --strict --timeout 30".split()  # noqa: SIM905
    return CliRunner().invoke(main, [*words, *options], catch_exceptions=False)


@pytest.mark.parametrize(
    "numbering",
    [
        [1, 2, 3, 4, 5, 6, 7, 8],
        [5, 6, 7, 8, 1, 2, 3, 4],
        [6, 7, 0, 1, 2, 3, 4, 5],
        [1, 2, 3, 4, 5, 6, 7, 0],
        [8, 9, 6, 3, 2, 1, 4, 7],
    ],
)
def test_the_setting_that_is_printed_fits_the_client(numbering, monkeypatch):
    bot = partial(aims_at_its_goal, numbering)
    run = conform_to(bot, monkeypatch)
    assert run.exit_code == 1
    mirrored = [numbering[4 - n] for n in range(8)]  # which gives the very same games
    (found,) = (it for it in (numbering, mirrored) if f"directions = {it}" in run.output)
    again = conform_to(bot, monkeypatch, "-o", f"directions={','.join(map(str, found))}")
    assert again.exit_code == 0, again.output


def test_a_client_that_plays_illegally_gets_no_setting(monkeypatch):
    run = conform_to(never_bounces, monkeypatch)
    assert "fit none of the usual ways" in run.output
