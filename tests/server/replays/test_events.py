"""Events, answers and calls in the move list, the routes and the files."""

import json
from dataclasses import replace
from threading import Thread

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from gameserver import Game, action, player_name
from gameserver.framework.plugins import by_name
from gameserver.framework.rooms import commands
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.server.replays import files, summary
from gameserver.server.replays.record import Record
from gameserver.server.replays.replay import Replay, why_no_replay
from gameserver.server.replays.service import ReplayService
from gameserver.server.web import preview
from gameserver.tools.cli import main
from tests.framework.rooms.test_waiting_rules import begin, same_deals  # noqa: F401
from tests.support.browser import browser, visit  # noqa: F401
from tests.support.rig import play


def load(identity):
    return "hush"


class Spies(Game):
    name = "spies"
    seats = range(2, 3)

    reports: int = 0

    def setup(self, table):
        table.emit("dusk", text="Night falls")

    def view(self, seat):
        return {"reports": self.reports}

    @action(public=True)
    async def spy(self, turn):
        other = 1 - turn.seat
        while (word := await turn.ask(other, "Well?", ["more", "call", "fail", "done"])) != "done":
            if word == "call":
                await turn.call(load, turn.identity(other))
            turn.emit("note", text=f"You said {word}", to=other)
            assert word != "fail"
        self.reports += 1
        turn.emit("report", text=f"{player_name(other)} reports")

    @action(public=True)
    def wave(self, turn):
        turn.emit("wave", text="A wave")
        turn.emit("breeze")
        turn.keep()
        turn.allow_undo()

    @action(public=True)
    async def finish(self, turn):
        await turn.ask(turn.seat, "Sure?", [True])
        self.reports += 10
        turn.win()


class Sealed(Spies):
    secret_record = True


def played(game, words, ends=True):
    rig, (ada, bo) = begin(game, names=["Ada", "Bo"])
    ada.play("spy")
    for word in words:
        bo.play("answer", value=word)
    if ends:
        bo.play("finish")
        bo.play("answer", value=True)
    return rig


def replay_of(rig, game):
    return Replay(Record.stored(rig.stored()), Rules(game))


def notes(replay):
    steps = replay.describe(0)["steps"]
    return [[it.text if it.to is None else (it.text, *it.to) for it in s["notes"]] for s in steps]


def reread(replay, game):
    record = files.read(files.write(replay, "jsonl"), by_name([game]).get)
    return Replay(record, Rules(game))


def routes(rig, game):
    """All that can be fetched of the match, but for its id and its time."""
    stored = rig.stored()
    record = replace(Record.stored(stored), id="")
    service = ReplayService(by_name([game]).get)
    match = service.open(record)
    asked = [("replay", {}), ("frames", {"count": "100"}), ("jsonl", {}), ("xml", {}), ("svg", {})]
    answers = [service.answer("show", match, *each) for each in asked]
    actions = json.loads(b"".join(summary.with_actions(stored.summary, record)))["actions"]
    return [(it.status, it.body + b"".join(it.stream or ())) for it in answers], actions


def test_a_hidden_answers_public_event_joins_the_step_before_it():
    running = replay_of(played(Spies, ["more", "done"], ends=False), Spies)
    assert notes(running) == [["Night falls"], ["spy", "Bo reports"]]
    assert json.loads(next(running.frames(1, 1, None, 9)))["view"] == {"reports": 1}


def test_a_finished_match_has_answers_and_private_lines_and_so_has_its_file():
    stored = replay_of(played(Spies, ["more", "more", "done"]), Spies)
    said = ["answered more", ("You said more", 1)]
    end = [["answered done", "Bo reports"], ["finish"], ["answered yes"]]
    assert notes(stored) == [["Night falls"], ["spy"], said, said, *end]
    from_file = reread(stored, Spies)
    assert notes(from_file) == notes(stored)
    assert why_no_replay(from_file.record, from_file.rules) is None
    forged = files.write(stored, "jsonl").replace(b'"done"', b'"gone"')
    with pytest.raises(files.BadFile, match=r"answered gone.*not one of the choices"):
        files.read(forged, by_name([Spies]).get)


def test_a_replay_follows_the_match_and_drops_the_events_of_an_undone_step():
    rig, (ada, _) = begin(Spies, names="AB")
    replay = replay_of(rig, Spies)
    for command, waves in (play("wave"), 1), (play("wave"), 2), (commands.AskUndo(), 1):
        ada.ok(command)
        replay.follow(Record.stored(rig.stored()))
        assert notes(replay)[1:] == [["wave", "A wave"]] * waves
    ada.play("spy")
    assert notes(replay_of(rig, Spies))[1:] == [["wave", "A wave"], ["spy"]]


@pytest.mark.parametrize(("game", "ends"), [(Spies, False), (Sealed, False), (Sealed, True)])
def test_no_route_differs_by_what_was_hidden(game, ends):
    few = routes(played(game, ["done"], ends), game)
    assert few == routes(played(game, ["more", "call", "more", "call", "done"], ends), game)
    assert b"Bo reports" in few[0][0][1]


def test_a_secret_record_ends_on_its_last_position_and_has_no_seats_view():
    replay = replay_of(played(Sealed, ["done"]), Sealed)
    *_, last = replay.frames(0, 100, None, 9)
    assert (json.loads(last)["view"], replay.describe(0)["is_open"]) == ({"reports": 11}, False)
    from_file = reread(replay, Sealed)
    assert "keeps its secrets" in why_no_replay(from_file.record, from_file.rules)
    assert not from_file.record.is_open


def test_a_call_is_no_step_and_its_file_says_why_it_cannot_be_checked():
    rig = played(Spies, ["call", "done"])
    replay = replay_of(rig, Spies)
    assert notes(replay)[2:4] == [
        ["answered call", ("You said call", 1)],
        ["answered done", "Bo reports"],
    ]
    assert not [
        word for word in ("hush", "called", "identities") if word in repr(routes(rig, Spies))
    ]
    from_file = reread(replay, Spies)
    assert "an identity or the result of a call" in why_no_replay(from_file.record, from_file.rules)
    assert json.loads(files.write(from_file, "jsonl").splitlines()[0])["version"] == 3


def test_a_failure_inside_a_waiting_rule_is_repeated(tmp_path):
    rig, (ada, bo) = begin(Spies, names="AB")
    ada.play("wave")
    ada.play("spy")
    bo.play("answer", value="more")
    bo.send(play("answer", value="fail"))
    record = Record.stored(rig.stored())
    [(failure, referee)] = Replay(record, Rules(Spies)).failures()
    with pytest.raises(RuleError, match="AssertionError"):
        referee.retry(failure.step)

    ended = replace(record, outcome=Outcome(Reason.RULE_ERROR))
    (file := tmp_path / "match.jsonl").write_bytes(files.write(Replay(ended, None), "jsonl"))
    (rules := tmp_path / "spies.py").write_text(
        f"from {__name__} import Spies\nclass Own(Spies):\n    name = 'spies'\n"
    )
    result = CliRunner().invoke(main, ["replay", str(file), "--rules", str(rules)])
    assert result.exit_code == 1
    assert "failed at answered fail.\nThey fail again, at " in result.output


@pytest.mark.parametrize("game", [Spies, Sealed])
def test_the_page_shows_private_lines_only_from_their_seat(game, visit, stack):  # noqa: F811
    record = Record.stored(played(game, ["more", "done"]).stored())
    server = stack.enter_context(preview.server(record, by_name([game]).get, 0))
    Thread(target=server.serve_forever, daemon=True).start()
    stack.callback(server.shutdown)
    page = visit(f"http://127.0.0.1:{server.server_port}/")
    events, perspective = page.locator("#moves .event"), page.get_by_label("Whose view")
    expect(events).to_have_text(["Night falls", "Bo reports"])
    if game is Sealed:
        expect(perspective).to_be_hidden()
    else:
        perspective.select_option(label="As Bo")
        expect(events).to_have_text(["Night falls", "You said more", "Bo reports"])
        perspective.select_option(label="As Ada")
        expect(events).to_have_count(2)
