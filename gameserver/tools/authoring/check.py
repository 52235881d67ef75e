"""Plays seeded random matches of a game, in search of a fault."""

import math
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random

from gameserver.framework.limits import Limits
from gameserver.framework.rules import snapshots
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Arrived, Departed, Entry, Ticked, TimeUp
from gameserver.framework.rules.game import Game, Options
from gameserver.framework.rules.guard import Watchdog
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.referee import Referee
from gameserver.framework.text import printable
from gameserver.tools.authoring import moves
from gameserver.tools.authoring.faults import Fault, Finding, Kind, Setup
from gameserver.tools.authoring.shrink import Steps, shrink
from gameserver.tools.authoring.trial import Trial, blaming

MATCHES = 100
SECONDS = 20

_FEWEST_MATCHES = 4  # so that no long one takes all of the time
_UNTICKED_STEPS = 200  # how many stand for `match_time` in a game that has no ticks to count
_MISHAP_RATES = (0, 0, 0.02, 0.2)
_STRAY_RATE = 0.3
_SECOND_OPINIONS = 8
_STORED_EVERY = 10  # steps
_AFTER_AN_EDIT = "If an edit of the rules changes the fields or what earlier moves did,"


@dataclass
class Report:
    rules: Rules
    finding: Finding | None = None
    endings: Counter[str] = field(default_factory=Counter)
    steps: int = 0
    is_cut_short: bool = False
    taken: set[str] = field(default_factory=set)
    inexact: set[str] = field(default_factory=set)
    """The fields that cannot be stored exactly."""
    lost: set[str] = field(default_factory=set)
    """Those of them that have no JSON either."""
    shows_version: bool = False

    @property
    def title(self) -> str:
        rules = self.rules
        return f"{rules.name}, version {rules.version}" if self.shows_version else rules.name

    def note_storage(self, referee: Referee) -> None:
        stored = snapshots.capture(self.rules, referee.position)
        self.inexact.update(snapshots.inexact_fields(stored))
        self.lost.update(stored[snapshots.LOST])

    def __str__(self) -> str:
        lines = self._failure(self.finding) if self.finding else self._success()
        return "\n".join(map(printable, lines))

    def _success(self) -> Iterator[str]:
        name, matches = self.title, _count(self.endings.total(), "match", "matches")
        yield f"{name}: no fault in {matches} ({_count(self.steps, 'step', 'steps')})."
        yield "  Endings: " + ", ".join(f"{n} {how}" for how, n in self.endings.most_common())
        actions = self.rules.actions.items()
        if missed := [n for n, a in actions if a.is_for_play and n not in self.taken]:
            yield f"  Never accepted, so hardly checked: {', '.join(missed)}"
        for name in sorted(self.inexact - self.lost):
            then = "running matches make it again from its JSON, and lose what that leaves out"
            yield f"  self.{name} cannot be stored exactly. {_AFTER_AN_EDIT} {then}."
        for name in sorted(self.lost):
            yield f"  self.{name} cannot be stored. {_AFTER_AN_EDIT} running matches are suspended."
        if self.is_cut_short:
            yield f"  It stopped after {SECONDS} s. To search for longer, give --matches."

    def _failure(self, finding: Finding) -> Iterator[str]:
        yield f"{self.title}: {finding.fault.kind}"
        yield f"  {finding.fault.detail}"
        length = _count(len(finding.steps), "step", "steps")
        yield f"  The shortest way there that was found, in {length}:"
        yield from (f"    {line}" for line in finding.script())


def check(
    rules: Rules,
    options: Options,
    *,
    matches: int | None = None,
    steps: int = moves.STEPS,
    seed: int = 0,
    allow_endless: bool = False,
    progress: Callable[[], object] = lambda: None,
) -> Report:
    """Stops at the first fault. `progress` is called before each match.

    With no number of `matches`, it plays as many of `MATCHES` as fit into `SECONDS` of CPU time.
    """
    seconds = SECONDS if matches is None else math.inf
    end = time.process_time() + seconds
    # The fewest and the most players come first, in case there are not matches enough for all.
    report, players = Report(rules), rules.players
    counts = list(dict.fromkeys([players[0], players[-1], *players]))
    refusals: list[Finding] = []
    with _strictly():
        for number in range(MATCHES if matches is None else matches):
            if number >= _FEWEST_MATCHES and time.process_time() > end:
                report.is_cut_short = True
                break
            progress()
            setup = Setup(rules, options, counts[number % len(counts)], seed + number)
            deadline = time.process_time() + seconds / _FEWEST_MATCHES
            try:
                finding = _explore(_with_lasting(setup), steps, deadline, allow_endless, report)
            except IllegalMove as refusal:
                refusals.append(Finding(Fault(Kind.UNSTARTABLE, refusal.reason), setup, ()))
                report.endings["refused by setup"] += 1
                continue
            if finding is not None:
                report.finding = shrink(finding, partial(_retry, finding, steps))
                return report
    if len(refusals) == report.endings.total():
        report.finding = refusals[0]
    return report


@contextmanager
def _strictly() -> Iterator[None]:
    watchdog = Watchdog(Limits().rule_time)
    with warnings.catch_warnings():
        # That is how pydantic says that a value does not fit its field's type.
        warnings.filterwarnings("error", "Pydantic serializer warnings")
        watchdog.start()
        try:
            yield
        finally:
            watchdog.stop()


def _with_lasting(setup: Setup) -> Setup:
    """Have players use the waiting room, unless the rules refuse what they do there."""
    random = Random(setup.seed)
    lasting = tuple(
        (random.randrange(setup.players), moves.make_up(spec, random, []))
        for spec in setup.rules.actions.values()
        if spec.is_lasting and random.random() < 0.5
    )
    if lasting:
        try:
            with suppress(Fault):  # the match proper will report it
                Trial(replace(setup, lasting=lasting), [])
        except IllegalMove:
            return setup
    return replace(setup, lasting=lasting)


def _explore(
    setup: Setup, limit: int, deadline: float, allow_endless: bool, report: Report
) -> Finding | None:
    """The match is broken off after `limit` steps, or at the `deadline` in CPU time."""
    random, game = Random(setup.seed), setup.rules.game
    players = moves.Players(random)
    mishap_rate = random.choice(_MISHAP_RATES)
    steps: list[Entry] = []
    ticks = 0
    try:
        trial = Trial(setup, steps)
        while (outcome := trial.referee.position.outcome) is None:
            if len(steps) % _STORED_EVERY == 0:
                report.note_storage(trial.referee)
            is_overlong = len(steps) >= limit or time.process_time() > deadline
            if (is_overlong and game.match_time) or _is_time_up(game, ticks, len(steps)):
                trial.take(TimeUp(0))
            elif is_overlong:
                trial.inspect_all()
                report.endings["unfinished"] += 1
                if not allow_endless:
                    _require_an_end(trial.referee, limit)
                return None
            elif (surprise := _surprise(trial.referee, random, mishap_rate)) is not None:
                with suppress(IllegalMove):
                    trial.take(surprise)
            else:
                _advance(trial, players)
                ticks += isinstance(steps[-1], Ticked)
    except Fault as fault:
        return Finding(fault, setup, tuple(steps))
    finally:
        report.steps += len(steps)
        report.taken |= {step.actions[0].name for step in steps if isinstance(step, Acted)}
    report.note_storage(trial.referee)
    report.endings[outcome.reason] += 1
    return None


def _is_time_up(game: type[Game], ticks: int, steps: int) -> bool:
    if game.match_time is None:
        return False
    if game.tick_time is None:
        return steps >= _UNTICKED_STEPS
    return ticks * game.tick_time >= game.match_time


def _surprise(referee: Referee, random: Random, mishap_rate: float) -> Entry | None:
    """Now and then, what orderly players would not do: come, go, or send an unlisted action."""
    rules, position = referee.rules, referee.position
    if random.random() < mishap_rate:
        mishaps: list[Entry] = [Departed(0, random.choice(position.playing), Reason.LEFT)]
        if rules.takes_latecomers and len(position.playing) < rules.players[-1]:
            mishaps.append(Arrived(0, position.seat_count))
        if rules.game.on_time_up is not Game.on_time_up:
            mishaps.append(TimeUp(0))
        return random.choice(mishaps)
    if (
        rules.game.legal_actions is not Game.legal_actions
        and position.on_turn
        and random.random() < _STRAY_RATE
    ):
        seat = random.choice(position.on_turn)
        with blaming(Kind.DISPLAY):
            guess = next(moves.guesses(referee, seat, random), None)
            if guess is not None and guess not in (referee.listed_actions(seat) or ()):
                return Acted(0, seat, (guess,))
    return None


def _advance(trial: Trial, players: moves.Players) -> None:
    referee = trial.referee
    with blaming(Kind.DISPLAY):
        if players.advance(referee, trial.take):
            return
        if not referee.position.on_turn:
            raise Fault(Kind.STUCK, "Nobody is on turn, no timer is set, and nobody can act.")
        seat = referee.position.on_turn[0]
        listed = referee.candidates(seat)
    if referee.rules.is_realtime and referee.game.match_time:
        trial.take(TimeUp(0))
        return
    if listed is None:
        why = f"{moves.GUESSES:,} guesses were refused. If a move exists, list it in legal_actions"
    else:
        why = "every action is refused" if listed else "legal_actions lists nothing"
    raise Fault(Kind.STUCK, f"The match is not over and seat {seat} is on turn, but {why}.")


def _retry(finding: Finding, limit: int, plan: Steps) -> Finding | None:
    """Follow a plan as far as the rules allow, and see whether the fault is still there."""
    setup, kind = finding.setup, finding.fault.kind
    steps: list[Entry] = []
    try:
        trial = Trial(setup, steps)
        for step in plan:
            with suppress(IllegalMove):
                trial.take(_refitted(step, trial.referee))
            if trial.referee.position.outcome is not None:
                return None
        trial.inspect_all()
        if kind is Kind.STUCK:
            _advance(trial, moves.Players(Random(setup.seed)))
        if kind is Kind.ENDLESS:
            _require_an_end(trial.referee, limit)
    except Fault as fault:
        return Finding(fault, setup, tuple(steps)) if len(steps) < len(finding.steps) else None
    except IllegalMove:
        pass
    return None


def _refitted(step: Entry, referee: Referee) -> Entry:
    """With earlier steps cut out, it may be another seat's turn, or the seat may be gone."""
    position = referee.position
    if step.at:  # time passed, and brings whatever is due now
        if (due := moves.next_deadline(referee)) is None:
            raise IllegalMove("Nothing is due.")
        return due
    is_off_turn = isinstance(step, Acted) and step.actions[0].name in referee.rules.off_turn_actions
    if (
        isinstance(step, Acted)
        and position.on_turn
        and not is_off_turn
        and step.seat not in position.on_turn
    ):
        return replace(step, seat=position.on_turn[0])
    if isinstance(step, Departed) and step.seat not in position.playing:
        return replace(step, seat=position.playing[0])
    if isinstance(step, Arrived) and len(position.playing) == referee.rules.players[-1]:
        raise IllegalMove("The match is full.")
    return step


def _require_an_end(referee: Referee, limit: int) -> None:
    """It takes several tries, so that one unlucky match does not condemn a sound position."""
    for seed in range(_SECOND_OPINIONS):
        with blaming(Kind.EXCEPTION):
            if moves.play_out(referee.copy(), Random(seed), limit):
                return
    tries = f"{_SECOND_OPINIONS} runs of {limit:,} random steps from there"
    raise Fault(Kind.ENDLESS, f"{tries} do not end it. If only skill can, use --allow-endless.")


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
