"""For each `xmlbot` case, a fault that it must notice."""

from dataclasses import replace

from gameserver.codecs.xmlbot.codec import encode
from gameserver.codecs.xmlbot.conformance.bots import ACCEPTED, REFUSED
from gameserver.codecs.xmlbot.messages import (
    Confirmation,
    GameOver,
    Games,
    Hello,
    Log,
    Move,
    Params,
)
from gameserver.framework.conformance import TEXT, like, other_than
from tests.conformance.proxy import (
    CLOSE,
    after,
    always,
    before,
    change,
    dies_of,
    dies_of_merged_writes,
    dies_of_split_writes,
    drop,
    repeat,
    stays_open,
    swap,
    upon,
)

ADA, BO, EYE, FOURTH = range(4)
HELLO, PARAMS, MOVE, OVER, GAMES, LOG = map(like, (Hello, Params, Move, GameOver, Games, Log))
A_GAME = Params("1", {"width": 10, "height": 8, "goal": 2}, side=1, begin=False)
ERROR = like(Log, names=[])

TAKES_IT = change(REFUSED, refusal=None)


def refuses(on, nth):
    """Counting the hello."""
    return change(ACCEPTED, on=on, nth=nth, refusal="No.")


def written(pattern, edit, **where):
    return swap(pattern, lambda message: edit(encode(message)), **where)


def last_entry(**fields):
    def edit(log):
        return replace(log, entries=(*log.entries[:-1], replace(log.entries[-1], **fields)))

    return swap(LOG, edit)


def titles(edit, pattern=GAMES):
    return swap(pattern, lambda games: replace(games, titles=tuple(map(edit, games.titles))))


PROOFS = {
    "XB-1.1": drop(ACCEPTED),
    "XB-1.4": dies_of_split_writes(),
    "XB-1.5": dies_of_merged_writes(like(Confirmation), on=BO),
    "XB-2.1": stays_open(on=BO),
    "XB-2.2": after(REFUSED, CLOSE, nth=3),
    "XB-3.1": stays_open(on=BO),
    "XB-3.2": stays_open(),
    "XB-4.1": after(ACCEPTED, A_GAME),
    "XB-5.1": after(ACCEPTED, A_GAME, on=2),
    "XB-6.1": change(PARAMS, on=BO, side=-1),
    "XB-6.3": change(PARAMS, on=BO, map={"width": 8, "height": 10, "goal": 2}),
    "XB-7.2": upon(like(Move, values=(6, 0)), lambda move: move, to=EYE),
    "XB-7.5": drop(ERROR, nth=3),
    "XB-7.6": refuses(ADA, 3),
    "XB-7.7": refuses(BO, 3),
    "XB-7.8": refuses(ADA, 3),
    "XB-7.9": refuses(ADA, 4),
    **{f"XB-7.{number}": TAKES_IT for number in range(10, 19)},
    "XB-7.19": change(REFUSED, refusal="Invalid move."),
    "XB-7.20": drop(MOVE),
    "XB-8.1": upon(like(Confirmation), GameOver("1", None), on=BO, nth=2, to=ADA),
    "XB-8.2": after(PARAMS, GameOver("1", None), on=BO),
    "XB-8.3": change(OVER, on=ADA, winner="Bo"),
    "XB-8.4": last_entry(ms=60_000),
    "XB-9.3": stays_open(on=BO),
    "XB-9.4": always(change(PARAMS, side=1)),
    "XB-9.6": change(OVER, on=ADA, winner=None),
    "XB-9.7": change(OVER, on=BO, winner=None),
    "XB-9.8": change(OVER, on=BO, winner=None),
    "XB-9.9": always(change(ACCEPTED, on=BO, nth=2, refusal="No.")),
    "XB-10.1": titles(lambda title: title.replace(" vs. ", " - ")),
    "XB-10.2": change(LOG, begin=None),
    "XB-10.3": swap(LOG, lambda log: replace(log, entries=log.entries[::-1])),
    **{f"XB-11.{number}": refuses(ADA, 2) for number in range(1, 8)},
    "XB-11.8": written(OVER, bytes, on=ADA),
    "XB-11.9": change(OVER, on=ADA, winner="Å»Ã³Åw"),
    "XB-11.10": written(PARAMS, lambda raw: raw.replace(b"><", b">\n<"), on=ADA),
    "XB-11.11": stays_open(on=1),
    "XB-11.12": TAKES_IT,
    "XB-12.1": change(REFUSED, id="7"),
    "XB-12.2": change(ACCEPTED, id=""),
    "XB-12.3": change(REFUSED, id="7"),
    "XB-12.4": change(MOVE, on=ADA, id="1"),
    "XB-12.5": change(LOG, id="second"),
    "XB-13.1": after(REFUSED, GameOver("1", "Ada"), nth=3),
    "XB-13.2": after(REFUSED, CLOSE),
    "XB-13.3": repeat(REFUSED),
    "XB-13.4": after(REFUSED, Confirmation("1")),
    **{f"XB-13.{number}": TAKES_IT for number in range(5, 11)},
    "XB-13.11": stays_open(),
    "XB-14.1": drop(REFUSED),
    "XB-14.2": stays_open(),
    **{f"XB-14.{number}": TAKES_IT for number in range(3, 8)},
    "XB-14.8": stays_open(on=3),
    "XB-14.9": upon(like(Confirmation, id="9"), Confirmation("9", "Of what?")),
    "XB-15.1": change(OVER, on=EYE, winner=None),
    "XB-15.2": change(OVER, on=ADA, winner=None),
    "XB-15.3": change(OVER, on=ADA, winner=None),
    "XB-15.4": after(ACCEPTED, A_GAME, on=1),
    "XB-15.5": drop(OVER, on=ADA),
    "XB-16.1": drop(OVER, on=ADA),
    "XB-16.2": last_entry(ms=1),
    "XB-16.3": last_entry(ms=0),
    "XB-16.4": refuses(BO, 2),
    "XB-16.5": refuses(ADA, 2),
    "XB-16.6": last_entry(ms=0),
    "XB-18.1": change(PARAMS, on=ADA, side=1),
    "XB-18.2": change(REFUSED, nth=2, refusal=None),
    "XB-18.3": change(REFUSED, refusal="No."),
    "XB-18.4": titles(lambda title: title.removesuffix(" (3)")),
    "XB-18.5": stays_open(),
    "XB-19.1": before(GAMES, Log("1", ())),
    "XB-19.2": swap(like(Games), CLOSE, nth=2),
    "XB-19.3": before(MOVE, Games("1", ()), on=EYE),
    "XB-19.4": upon(
        like(Hello, role="observer"), lambda it: Games("1", (it.name.replace("Eye", "Ada"),))
    ),
    "XB-19.5": change(MOVE, on=EYE, name=None),
    "XB-19.6": drop(MOVE, on=EYE, nth=6),
    "XB-20.1": last_entry(time="0:00.00"),
    "XB-21.1": change(OVER, on=ADA, reason=None),
    "XB-21.2": change(OVER, winner="Ada"),
    "XB-21.3": change(MOVE, on=EYE, ms=None),
    "XB-22.1": TAKES_IT,
    "XB-22.2": TAKES_IT,
    "XB-22.3": TAKES_IT,
    "XB-22.4": refuses(ADA, 1),
    "XB-22.5": change(OVER, on=ADA, winner="Ada"),
    "XB-22.6": after(ACCEPTED, A_GAME, on=2),
    "XB-23.1": change(PARAMS, on=BO, resume=None),
    "XB-23.2": TAKES_IT,
    "XB-23.3": change(PARAMS, on=BO, begin=True),
    "XB-24.1": change(MOVE, nth=3, values=(0, 1)),
    "XB-24.2": change(REFUSED, nth=2, refusal=None),
    "XB-25.1": swap(
        like(Log, entries=other_than([]), begin=TEXT), lambda log: replace(log, entries=())
    ),
    "XB-1.C1": upon(REFUSED, Move("1", (1,))),
    "XB-1.C2": stays_open(),
    "XB-3.C1": after(ACCEPTED, Move("1", (1,))),
    "XB-3.C2": upon(ACCEPTED, Confirmation("1"), nth=2),
    "XB-4.C1": change(HELLO, name=""),
    "XB-4.C2": upon(ACCEPTED, Move("1", (1,))),
    "XB-6.C1": drop(ACCEPTED),
    "XB-6.C2": change(MOVE, values=(0, 0)),
    "XB-6.C3": drop(ACCEPTED, nth=2),
    "XB-7.C1": change(MOVE, nth=4, values=(2, 6)),
    "XB-7.C2": change(MOVE, nth=4, values=()),
    "XB-9.C1": upon(OVER, Move("1", (1,))),
    "XB-9.C2": stays_open(),
    "XB-11.C1": dies_of_split_writes(),
    "XB-11.C2": dies_of_merged_writes(),
    "XB-11.C3": dies_of(PARAMS),
}
