from gameserver.testing import Match, check
from tests.support.examples import Arena, words_of


def test_check_finds_no_fault():
    check(Arena, options={"fog": True}, matches=1, steps=10)


def test_a_latecomer_steers_to_a_pellet_and_wins_by_it():
    match = Match(Arena)
    late = match.join()
    game = match.game
    game.pellets = {0: game.pellets[0]}
    game.pellets[0].x, game.pellets[0].y = 140, 100
    game.players[late].x = game.players[late].y = 100
    match.act(late, late.drawing().keys["ArrowRight"])
    match.tick(10)
    match.time_up()
    assert (match.outcome.scores, match.game.players[late].x) == ((0, 1), 150)


def test_the_standings_have_the_best_five_and_the_viewer():
    match = Match(Arena, 7)
    for player, score in zip(match.game.players.values(), (0, 1, 9, 9, 4, 3, 2), strict=True):
        player.score = score
    best = ["1. {player 2}: 9", "1. {player 3}: 9", "3. {player 4}: 4", "4. {player 5}: 3"]
    best = ["Standings", *best, "5. {player 6}: 2"]
    assert words_of(match)[-6:] == best
    assert words_of(match.seats[0])[-7:] == [*best, "7. {player 0}: 0"]


def test_fog_hides_what_is_far_from_a_player_and_all_from_a_watcher():
    match = Match(Arena, 3, options={"fog": True})
    for player, x in zip(match.game.players.values(), (0, 400, 401), strict=True):
        player.x, player.y = x, 0
    seen = match.seats[0].view()
    assert list(seen["players"]) == ["0", "1"]
    assert 0 < max(max(pellet.values()) for pellet in seen["pellets"].values()) <= 400
    assert match.view() == {"players": {}, "pellets": {}}
