"""A break of an invariant fails its own O rule, in a D or X case that is about something else."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from gameserver.codecs.objectpackets import messages as op
from gameserver.codecs.superlab import messages as sl
from gameserver.codecs.xmlbot import messages as xb
from gameserver.codecs.xmlbot.conformance.bots import ACCEPTED, REFUSED
from gameserver.framework.conformance import like
from gameserver.framework.conformance.runner import Verdict
from tests.conformance.harness import run, story
from tests.conformance.proofs.gomokujson import a, edits
from tests.conformance.proofs.xmlbot import written
from tests.conformance.proxy import ABSENT, after, always, before, change, repeat, swap, upon

FIRST_ID = 1_000_000_000
MOVE, POSITION = like(xb.Move), like(op.EntityPosition)

BREAKS = {
    "XML that is ill-formed": (
        "XB-18.1",
        "XB-25",
        swap(like(xb.Params), b"<message><a></message>"),
    ),
    "a message with no id": (
        "XB-18.1",
        "XB-25",
        written(ACCEPTED, lambda it: it.replace(b' id="1"', b"")),
    ),
    "a refusal with no reason": ("XB-7.13", "XB-1", change(REFUSED, refusal="")),
    "a second confirmation": ("XB-18.1", "XB-1", repeat(ACCEPTED)),
    "another move is relayed": ("XB-7.8", "XB-7", change(MOVE, values=(3,))),
    "a refused move is relayed": ("XB-7.13", "XB-7", upon(MOVE, lambda it: it, to=1)),
    "an observer sees another move": ("XB-19.5", "XB-7", change(MOVE, on=2, values=(1,))),
    "an observer hears another winner": (
        "XB-19.6",
        "XB-9",
        change(like(xb.GameOver), on=2, winner="Eye"),
    ),
    "a frame of no type": ("SL-14.2", "SL-20", swap(like(sl.Map), b"\x09\0\0\0")),
    "a racer's id twice": ("SL-13.1", "SL-1", change(like(sl.Join, name=b"Cy"), on=0, id=2)),
    "another picture": ("SL-14.2", "SL-4", change(like(sl.Join), on=0, picture=9)),
    "another place": ("SL-19.1", "SL-7", change(like(sl.Move), x=1)),
    "a winner who never claimed": ("SL-19.1", "SL-8", change(like(sl.Win), on=0, id=1)),
    "a refused joiner is announced": (
        "SL-13.4",
        "SL-2",
        upon(sl.Join(b"Cy"), sl.Join(b"Cy", 0, 3), to=0),
    ),
    "nobody leaves": ("SL-14.2", "SL-10", after(like(sl.Map), sl.Leave(9))),
    "a packet that Java cannot read": ("OP-9.1", "OP-2", swap(op.GameStart(), b"\x70")),
    "a player's id twice": (
        "OP-8.4",
        "OP-3",
        change(like(op.NewPlayer, name="Bo"), on=2, id=FIRST_ID),
    ),
    "a leaver is listed": (
        "OP-8.1",
        "OP-3",
        after(like(op.NewPlayer), op.NewPlayer(7, "Bo"), on=2),
    ),
    "a changed position": ("OP-8.4", "OP-4", change(POSITION, x=0)),
    "a packet twice": ("OP-8.4", "OP-4", repeat(POSITION)),
    "a position with id -1": ("OP-8.4", "OP-4", change(POSITION, id=-1)),
    "text that is no JSON": ("GJ-9.2", "GJ-3", before(a("announcement"), "{action=1}")),
    "a toast with no text": ("GJ-19.1", "GJ-3", change(a("toast"), msg=ABSENT)),
    "a number for a string": ("GJ-22.2", "GJ-22", edits(a("drop"), "step", int)),
    "a user's id twice": ("GJ-11.2", "GJ-11", always(change(a("userInfo"), userId="1"))),
    "another text": ("GJ-20.2", "GJ-20", change(a("msg"), msg="???")),
    "another drop": ("GJ-22.2", "GJ-22", change(a("drop"), x="5")),
    "a refused drop stands": (
        "GJ-8.2",
        "GJ-22",
        upon(a("getAnnouncement"), a("chessboard", info="1"), on=1, nth=5),
    ),
    "two winners": ("GJ-23.9", "GJ-23", always(change(a("chessEnd"), isWin="true"))),
}


@pytest.fixture(scope="module")
def results(testbed):
    with ThreadPoolExecutor(8) as pool:
        yield {
            name: pool.submit(run, testbed, it, fault) for name, (it, _, fault) in BREAKS.items()
        }


@pytest.mark.parametrize("name", BREAKS)
def test_the_break_fails_its_own_rule(name, results):
    result, _ = results[name].result()
    assert result.case.mark != "O"
    assert (result.verdict, result.broke) == (Verdict.FAILED, BREAKS[name][1]), story(result)
