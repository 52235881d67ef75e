"""`check` on games whose rules ask, call and emit. Each printed script must reach its fault."""

from itertools import count
from typing import Annotated

import pytest
from click.testing import CliRunner
from pydantic import BaseModel, Field

from gameserver import CallFailed, Game, IllegalMove, action, testing
from gameserver.testing import Match, RuleError
from gameserver.tools.authoring.faults import Kind
from gameserver.tools.cli import main
from tests.support.raids import CALLS, Raids
from tests.tools.authoring.test_check import follow, found, report_on


class Offer(BaseModel):
    wood: Annotated[int, Field(ge=0)]
    note: str


def fetch(identity):
    raise SystemExit("a real call")


class Parley(Game):
    """Six rounds, each of which is whatever is planted."""

    name = "parley"
    seats = range(3, 4)

    rounds: int = 0

    @action
    async def go(self, turn):
        await self.planted(turn)
        self.rounds += 1
        if self.rounds == 6:
            turn.win()


def parley(planted, **more):
    return type("Planted", (Parley,), {"planted": planted, "__module__": __name__, **more})


def crash_in(game, **keywords):
    finding = found(game, Kind.EXCEPTION, **keywords)
    with pytest.raises(RuleError) as failure:
        follow(finding)
    assert str(failure.value) == finding.fault.detail
    return finding.script()[1:]


class Blessed(Raids):
    """A timeout would otherwise discard the cursed card."""

    def setup(self, table):
        self.hands = [[1, 13] for _ in table.playing]

    async def discard(self, turn, seat):
        if await turn.ask(seat, "Discard which card?", self.hands[seat], default=1) == 13:
            raise IllegalMove("That one is cursed.")


def test_a_sound_game_passes_with_refused_choices_and_no_real_call():
    CALLS.clear()
    report = report_on(Blessed, matches=6)
    assert (report.finding, CALLS) == (None, [])
    assert {"answer", "haggle", "sort"} <= report.taken
    assert "use --call load_gold=JSON" in str(report)
    assert "--call" not in str(report_on(Blessed, matches=3, calls={"load_gold": {"gold": 1}}))


def test_a_crash_that_only_a_default_causes_is_found():
    async def planted(self, turn):
        {"plain": 1}[await turn.ask(1, "Which?", ["plain"], default="cursed")]

    assert crash_in(parley(planted))[1] in ("match.wait(300)", "match.leave(1)")


def test_a_typed_question_is_answered_from_its_schema():
    async def planted(self, turn):
        offer = await turn.ask(1, "Offer?", Offer, default=Offer(wood=1, note=""))
        return 1 / offer.wood

    go, answer = crash_in(parley(planted))
    assert go == "match.seats[0].go()"
    assert answer.startswith("match.seats[1].answer(value={'wood': 0, 'note': ")


def test_questions_time_out_together():
    async def planted(self, turn):
        bids = await turn.ask_all({1: [1], 2: [1]}, "Bid?", default=0)
        return 1 / (sum(bids.values()) + 3 - len(turn.playing))

    assert crash_in(parley(planted)) == ["match.seats[0].go()", "match.wait(300)"]


def test_a_seat_leaves_while_a_rule_waits():
    async def planted(self, turn):
        before = turn.playing
        await turn.ask(turn.seat, "Sure?", [True])
        return 1 / (turn.playing == before)

    assert crash_in(parley(planted))[1].startswith("match.leave(")


async def loading(self, turn):
    await turn.ask(turn.seat, "Load?", [True], default=False)
    return 1 / await turn.call(fetch, turn.identity(turn.seat))


def test_a_call_fails_unless_it_is_supplied_and_the_report_says_how():
    game = parley(loading)
    assert crash_in(game)[-1] == "match.finish_call(Exception())"
    with pytest.raises(AssertionError, match=r"--call fetch=JSON.*calls=\{'fetch': result\}"):
        testing.check(game)
    testing.check(game, matches=4, calls={fetch: 2})
    assert crash_in(game, calls={"fetch": 0})[-1] == "match.finish_call(0)"


def test_stand_ins_meet_accounts_as_well_as_guests():
    finding = found(parley(loading), Kind.EXCEPTION, calls={fetch: lambda who: int(who is None)})
    assert "identities=['account-0', " in finding.script()[0]


def test_a_call_after_a_timeout_gets_its_result_in_the_script():
    async def planted(self, turn):
        if not await turn.ask(1, "There?", [True], default=False) and len(turn.playing) == 3:
            return 1 / await turn.call(fetch, None)
        return None

    script = crash_in(parley(planted), calls={fetch: 0})
    assert script[1:] == ["match.wait(300)", "match.finish_call(0)"]


def test_the_command_takes_results(tmp_path):
    (file := tmp_path / "loads.py").write_text(
        "import os\nfrom gameserver import Game, action\n"
        "class Loads(Game):\n    name = 'loads'\n    seats = ('a', 'b')\n"
        "    @action\n    async def go(self, turn):\n"
        "        turn.finish(await turn.call(os.getcwd))\n"
    )
    runs = [[], ["--call", "getcwd=[1, 2]"], ["--call", "getcwd=oops"]]
    results = [CliRunner().invoke(main, ["check", str(file), "--matches=2", *it]) for it in runs]
    assert [each.exit_code for each in results] == [1, 0, 2]
    assert "--call getcwd=JSON" in results[0].output
    assert "Never accepted" not in results[1].output


async def dropped(self, turn):
    loading(self, turn)


async def kept(self, turn):
    card = loading(self, turn)
    return card + 1


@pytest.mark.parametrize("planted", [dropped, kept])
def test_a_helper_that_is_not_awaited_is_named_with_its_line(planted):
    finding = found(parley(planted), Kind.UNAWAITED)
    line = planted.__code__.co_firstlineno + 1
    assert finding.fault.detail.startswith(f"{__file__}:{line}: loading is called, but never runs")
    assert len(finding.steps) == 1


def test_a_plain_rule_may_not_return_a_helpers_call():
    game = parley(loading, go=action(lambda self, turn: self.planted(turn)))
    assert "must itself be `async def`" in found(game, Kind.EXCEPTION).fault.detail


@pytest.mark.parametrize("part", ["question", "events", "the call"])
def test_a_waiting_rule_must_replay_the_same(part):
    numbers = count()

    async def planted(self, turn):
        await turn.ask(1, "First?", [1])
        number = next(numbers)
        turn.emit("told", number if part == "events" else 0)
        if part == "the call":
            with pytest.raises(CallFailed):
                await turn.call(fetch, number)
        await turn.ask(1, "Second?", [number if part == "question" else 0])

    finding = found(parley(planted), Kind.UNREPEATABLE)
    assert (part in finding.fault.detail, len(finding.steps)) == (True, 2)


def test_steps_are_taken_back():
    def sort(self, turn):
        turn.keep()
        turn.allow_undo()
        self.rounds += 1
        if self.rounds == 6:
            turn.win()

    report = report_on(parley(loading, go=action(sort)), matches=2, seed=0)
    assert report.finding is None
    assert report.steps > 12  # and six are enough for a match


def test_a_question_in_a_game_with_ticks_and_an_end_of_time_is_no_fault():
    async def planted(self, turn):
        await turn.ask_all(dict.fromkeys(turn.playing, str), "Name?", "")

    game = parley(planted, tick_time=5, match_time=20, on_tick=lambda self, table: None)
    assert report_on(game, matches=6).finding is None
    assert Match(game).play_out(steps=2).reason == "time_up"
