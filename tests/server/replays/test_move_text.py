from dataclasses import replace

from lxml import etree

from gameserver import Drawing, Game, Text, action, player_name
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import TimedOut
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.server.replays import files, replay
from gameserver.server.replays.replay import Replay
from tests.support.matches import HOSTILE, record_of
from tests.support.relay_race import RelayRace


class Careless(Game):
    """It puts all that it can into its words."""

    name = "careless"
    seats = ("one", "other")

    secret: int = 0
    moves: int = 0

    @action
    def hide(self, turn, number: int):
        self.secret = number

    @action(public=True)
    def step(self, turn):
        self.moves += 1

    def view(self, seat):
        return self.model_copy(update={"secret": -1})

    def move_text(self, seat, action):
        if self.moves == 2:
            raise ValueError("no words")
        return f"{player_name(seat)} {action.args} {self.moves} {self.secret}"

    def drawing(self, seat):
        return Drawing(9, 9, [Text(1, 1, player_name(1))])


RECORD = record_of(Careless, [("hide", {"number": 77}), *[("step", {})] * 3], ("Ada", HOSTILE))


def texts(it):
    return [note.text for step in it.describe(0)["steps"] for note in step["notes"]]


def test_moves_are_worded_from_a_watchers_view_and_a_secret_one_only_after_the_end():
    running = Replay(RECORD, Rules(Careless))
    assert texts(running) == ["moved", f"{HOSTILE} {{}} 1 -1", "step", f"{HOSTILE} {{}} 3 -1"]
    running.follow(replace(RECORD, outcome=Outcome(Reason.STOPPED)))
    assert texts(running)[0] == "Ada {'number': 77} 0 -1"


def test_without_an_opening_moves_have_their_usual_words():
    assert texts(Replay(RECORD.public(), Rules(Careless))) == ["moved", "step", "step", "step"]


def test_pages_get_on_however_slow_the_rules_are(monkeypatch):
    whole = Replay(RECORD, Rules(Careless)).describe(0)["steps"]
    monkeypatch.setattr(replay, "_WORDING_TIME", -1)
    slow, steps = Replay(RECORD, Rules(Careless)), []
    pages = [steps.extend(slow.describe(len(steps))["steps"]) or len(steps) for _ in range(9)]
    assert pages[0] < len(whole)
    assert steps == whole


def test_an_svg_has_the_players_names():
    root = etree.fromstring(files.write(Replay(RECORD, Rules(Careless)), "svg"))
    assert root.findtext("{*}svg/{*}text") == HOSTILE


def timed_out(game, *seats):
    record = record_of(game, [], ("Ada", "Bo", "Cy")[: Rules(game).players[0]])
    entries = tuple(TimedOut(1000 * n, seat, 1000) for n, seat in enumerate(seats, 1))
    return Replay(replace(record, entries=entries), Rules(game))


def test_a_timeout_is_worded_unless_the_seat_drops_out():
    assert texts(timed_out(RelayRace, 0, 1, 2)) == [
        *["ran out of time: drops the baton"] * 2,
        "ran out of time",
    ]


class Patient(Careless):
    def on_timeout(self, turn):
        pass

    def move_text(self, seat, action):
        return "whatever it is given"


def test_a_move_text_that_needs_an_action_is_not_asked_about_a_timeout():
    assert texts(timed_out(Patient, 0)) == ["ran out of time"]
