from types import SimpleNamespace

from gameserver import player_name
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.tools.contests.console import _verdict


def test_a_games_note_names_the_bots():
    outcome = Outcome(Reason.WIN, 0, note=f"{player_name(1)} went bust.").for_seats(2)
    game = SimpleNamespace(outcome=outcome, forfeits=[], pairing=SimpleNamespace(names=["a", "b"]))
    assert _verdict(game) == "a won (b went bust)."
