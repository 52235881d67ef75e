import pytest

from gameserver import IllegalMove
from gameserver.testing import Match, check
from tests.support.examples import Werewolf, told, words_of


@pytest.fixture
def match():
    match = Match(Werewolf, 7)
    match.game.roles = dict(enumerate(["wolf", "wolf", "seer", *["villager"] * 4]))
    return match


def vote_out(match, target):
    for seat in match.playing:
        seat.vote(target if seat != target else next(s for s in match.playing if s != seat))


def kill(match, target):
    match.playing[0].attack(target)
    match.wait(30)


def test_check_finds_no_fault():
    check(Werewolf, matches=3)


def test_each_knows_only_what_the_role_allows(match):
    wolf, _, seer, villager, *_ = match.seats
    wolf.attack(6)
    seer.look(1)
    with pytest.raises(IllegalMove):
        seer.look(0)
    with pytest.raises(IllegalMove):
        villager.attack(6)
    known = [(view["roles"], view["votes"]) for view in (wolf.view(), seer.view(), villager.view())]
    assert known == [
        ({"0": "wolf", "1": "wolf"}, {"0": 6}),
        ({"1": "wolf", "2": "seer"}, {}),
        ({"3": "villager"}, {}),
    ]
    assert match.view()["roles"] == {}
    match.wait(30)
    out = "{player 6} is killed, and was a villager"
    assert [told(wolf), told(seer)] == [[out], ["You see a wolf", out]]


def test_the_night_lasts_its_time_and_only_the_wolves_talk_in_it(match):
    assert [seat.hearers() for seat in match.seats[1:4]] == [(0, 1), (), ()]
    for wolf in match.seats[:2]:
        wolf.attack(6)
    match.wait(29)
    assert match.timers == {"night": 1}
    match.wait(1)
    assert (match.timers, match.view()["roles"]) == ({"day": 120}, {"6": "villager"})
    assert [match.seats[seat].hearers() for seat in (3, 6)] == [match.seats, (6,)]


def test_a_tied_vote_puts_nobody_out(match):
    kill(match, 6)
    match.seats[0].vote(3)
    match.seats[3].vote(0)
    match.wait(120)
    assert (len(match.playing), match.game.phase) == (6, "night")
    news = "The vote is tied between {player 0} and {player 3}, so nobody is out"
    assert told(match)[-1] == news
    assert news in words_of(match)


def test_a_day_without_a_vote_says_so(match):
    kill(match, 6)
    match.wait(120)
    assert told(match)[-1] == "Nobody has voted, so nobody is out"


def test_a_shared_screen_follows_the_game_and_shows_no_living_role(match):
    night = words_of(match)
    match.seats[0].attack(6)
    match.seats[2].look(0)
    assert words_of(match) == night
    match.wait(30)
    match.seats[3].vote(0)
    words = words_of(match)
    assert words[:3] == [
        "It is day",
        "Talk, and vote. 1 of 6 have voted.",
        "{player 6} is killed, and was a villager",
    ]
    assert (night.count("?"), words.count("?")) == (7, 6)
    assert not any(shape.action for shape in match.drawing().shapes)


def test_the_end_names_the_team_and_shows_every_role_and_fate(match):
    for victim, wolf in ((6, 0), (5, 1)):
        kill(match, victim)
        vote_out(match, wolf)
    assert told(match)[-2:] == ["{player 1} is voted out, and was a wolf", match.outcome.note]
    assert match.outcome.note == "The village has no wolf left."
    for viewer in match, match.seats[3]:
        words = words_of(viewer)
        assert words[:2] == ["The village wins", "The wolves were {player 0} and {player 1}."]
        counts = [words.count(it) for it in ("wolf", "seer", "villager", "killed", "voted out")]
        assert counts == [2, 1, 4, 2, 2]
        assert not any(shape.action for shape in viewer.drawing().shapes)


def test_a_player_who_left_does_not_win_with_the_team(match):
    for seat in (0, 6, 5, 4, 3):
        match.leave(seat)
    assert (match.outcome.winners, words_of(match)[0]) == ((1,), "The wolves win")


def test_the_village_wins_together_with_its_dead(match):
    for victim, wolf in ((6, 0), (5, 1)):
        kill(match, victim)
        vote_out(match, wolf)
    assert match.outcome.results == ("loss",) * 2 + ("win",) * 5


def test_the_wolves_win_when_they_are_half_of_the_living(match):
    kill(match, 6)
    vote_out(match, 5)
    kill(match, 4)
    assert match.outcome.winners == (0, 1)


def test_a_match_in_which_nobody_acts_ends(match):
    match.wait(1000)
    assert match.outcome.winners == (0, 1)
