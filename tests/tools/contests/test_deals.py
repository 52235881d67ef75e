import json
import re
from collections import Counter

from gameserver.codecs.native import notices
from gameserver.codecs.native.client import NativeClient
from gameserver.tools.contests.deals import Deals
from gameserver.tools.contests.register import Register
from gameserver.tools.contests.schedule import all_groups, meetings
from gameserver.tools.contests.terms import read_terms
from tests.support.contests import Contest, piped
from tests.support.matches import request

DICE = """
from gameserver import Game, Turn, action

class Dice(Game):
    name = "dice"
    seats = ("a", "b")
    rolls: list[int] = []

    @action
    def roll(self, turn: Turn) -> None:
        self.rolls.append(turn.random.randrange(10**9))
        if len(self.rolls) == 2:
            turn.win()
"""


def dice(folder, bots, **keys):
    (folder / "dice.py").write_text(DICE)
    return Contest(folder, bots, game="dice", games=["dice.py"], move_time=100, **keys)


def seeds(contest, first_names):
    """By the names in each game. The other bots came after games had been played."""
    terms, register = read_terms(contest.file), Register()
    register.admit(dict.fromkeys(first_names, ""), (), (), (), is_late=False)
    register.admit({bot.name: "" for bot in terms.bots}, first_names, (), (), is_late=True)
    deals = Deals(terms, "secret", register)
    return {"".join(it.names): deals.shared_seed(it) for it in meetings(terms, all_groups(terms))}


def test_a_bot_that_comes_late_or_changes_gets_deals_that_nobody_has_seen(tmp_path):
    found = seeds(dice(tmp_path, dict.fromkeys("abc", piped())), "ab")
    assert found["ab"] == found["ba"] != found["ac"]
    assert found["ac"] == found["ca"] == found["bc"] == found["cb"]


def test_a_game_without_chance_has_no_deal_to_keep_closed(tmp_path):
    contest = Contest(tmp_path, dict.fromkeys("ab", piped()), game="gomoku")
    assert seeds(contest, "ab") == {"ab": None, "ba": None}


def test_replays_open_only_when_their_deal_is_over_and_an_entrant_never_gets_it(tmp_path, stack):
    bots = {"a": piped(), "b": piped(), "far": {}}
    contest = dice(tmp_path, bots, seed=1)
    running = stack.enter_context(contest.start("--serve"))
    stack.callback(running.kill)
    url = re.search(r"http://\S+", running.stdout.readline())[0]
    next(line for line in running.stdout if line.startswith("Round 1"))
    first = json.loads(request(f"{url}/api/tournament")[2])["latest"]["match"]
    api = f"{url}/api/matches/{first}"
    addresses = [f"{url}/matches/{first}", api, f"{api}/replay", f"{api}/frames", f"{api}/jsonl"]

    assert [request(each)[0] for each in addresses] == [403] * 5
    assert not list(contest.out.glob("games/*/replay.jsonl"))

    with NativeClient(url) as far:
        far.hello("far", token=(contest.out / "tokens" / "far.txt").read_text().strip())
        for _ in range(4):
            far.quick_match("dice")
            far.wait_for(notices.Started)
            far.do("resign")
            next(line for line in running.stdout if "far" in line and line.startswith("Round"))
    next(line for line in running.stdout if "Ctrl-C" in line)

    assert [request(each)[0] for each in addresses] == [200] * 5
    assert len(list(contest.out.glob("games/*/replay.jsonl"))) == 6
    assert not list(contest.out.glob("games/*/closed.txt"))
    uses = Counter(match.opening.seed for match in contest.matches())
    for match in contest.matches():
        has_entrant = "far" in (seat.name for seat in match.summary.seats)
        assert uses[match.opening.seed] == (1 if has_entrant else 2)
