"""Cases about questions, events, steps that are taken back alone, and a waiting room's view."""

from collections.abc import Callable
from random import Random

from gameserver.codecs.native.conformance.guests import Guest, Run, guest, host, match, watcher
from gameserver.codecs.native.conformance.rules import case
from gameserver.framework.conformance import Mismatch, Such, check, other_than
from gameserver.protocol import ANSWER, Json

MAX_STEPS = 100
LATEST_EVENTS = 50

NONE = Such("none", lambda it: it is None)


def play_until(t: Run, what: str, has_it: Callable[[Json], object]) -> tuple[Guest, Json, Guest]:
    """A player whose scene has it, that scene, and a watcher. Nobody's news is dropped."""
    players, random = match(t, game=t.need("asking_game")), Random(0)
    eye = watcher(t, players[0])
    with t.setting_up():
        for _ in range(MAX_STEPS):
            scenes = [(each, each.look()) for each in players]
            for player, scene in scenes:
                if has_it(scene):
                    return player, scene, eye
            for mover in [each for each, scene in scenes if scene["seat"] in scene["on_turn"]][:1]:
                action = random.choice(mover.ask("legal", "legal")["actions"])
                mover.ask("act", action=action["name"], args=action["args"])
        raise Mismatch(f"a scene with {what}", f"none in {MAX_STEPS} steps")


def has_choices(scene: Json) -> object:
    return scene.get("question") and scene["question"]["choices"]


@case("NP-27.1", "A question is in its seat's news and scene, and in no watcher's")
def _(t: Run) -> None:
    asked, scene, eye = play_until(t, "a question", has_choices)
    told = [news["question"] for news in asked.catch_up() if news.get("question")]
    check("the last question in the news", told[-1:], [scene["question"]])
    check("a watcher's question", eye.look().get("question"), NONE)
    check("a watcher's questions", [it for it in eye.catch_up() if it.get("question")], [])


@case("NP-27.2", "legal lists the choices, and any other answer leaves the question standing")
def _(t: Run) -> None:
    asked, scene, _eye = play_until(t, "a question", has_choices)
    answers = [{"name": ANSWER, "args": {"value": it}} for it in scene["question"]["choices"]]
    asked.ask("legal", {"type": "legal", "actions": answers})
    asked.is_refused("illegal", "act", action=ANSWER, args={"value": t.unique("No choice")})
    check("the scene", asked.look(), {"question": scene["question"]})
    asked.ask("act", action=ANSWER, args=answers[0]["args"])


@case("NP-28.1", "A scene has the events that the news has brought")
def _(t: Run) -> None:
    player, scene, _eye = play_until(
        t, "an event of a step", lambda it: it.get("events") and it["history"]
    )
    told = [event for news in player.catch_up() for event in news.get("events", ())]
    check("whether the news had events", bool(told), True)
    check("the scene's events", scene["events"][-len(told) :], told[-LATEST_EVENTS:])


@case("NP-29.1", "An undo by the undo_seat is carried out at once")
def _(t: Run) -> None:
    player, scene, _eye = play_until(
        t, "an undo_seat", lambda it: it.get("undo_seat") == it["seat"]
    )
    player.catch_up()
    player.ask("undo")
    player.hears("entry", entry={"kind": "undone", "seat": scene["seat"], "alone": True})
    check("the history", player.look()["history"], scene["history"][:-1])


@case("NP-30.1", "One who joins a waiting room gets its view")
def _(t: Run) -> None:
    ada, bo = host(t, t.need("asking_game")), guest(t, "Bo")
    check("the scene", bo.enters("join", room=ada.room), {"view": other_than(None)})
