"""Pieces, dialogs, images and smooth movement, in Chromium."""

import re
from base64 import b64decode
from threading import Thread

import chess
import pytest
from lxml import etree
from playwright.sync_api import expect

from gameserver.codecs.native import notices
from gameserver.framework.rules.declaration import Rules
from gameserver.server.web import preview
from tests.server.replays.test_move_text import timed_out
from tests.server.web.test_playing import against_client, sit
from tests.support import relay_race
from tests.support.browser import expect_accessible_on_any_screen, press
from tests.support.daemon import Daemon, listen
from tests.support.examples import Chess
from tests.support.matches import greeted, record_of, request, start_match
from tests.support.plugins import EXAMPLES
from tests.support.relay_race import RelayRace

CHESS = """
import sys

sys.path.append({package!r})

import chess
from gameserver_chess import Chess

class Ending(Chess):
    def setup(self, table):
        self.board = chess.Board("4k1n1/4p3/8/8/8/8/p6P/4K3 w - - 0 1")
"""

HARBOUR = """
import sys

sys.path.append({folder!r})

from harbour import Harbour, Player


class Stacked(Harbour):
    def setup(self, table):
        self.players = [Player(hand=["pirate"]), Player(hand=["dog", "parrot", "spice", "tower"])]
"""


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    (folder / "ending.py").write_text(CHESS.format(package=str(EXAMPLES / "chess")))
    (folder / "stacked.py").write_text(HARBOUR.format(folder=str(EXAMPLES)))
    games = [
        folder / "stacked.py",
        folder / "ending.py",
        EXAMPLES / "holdem.py",
        EXAMPLES / "hanabi.py",
        relay_race.__file__,
    ]
    args = [part for game in games for part in ("--game", game)]
    with Daemon(folder, listen("web"), args) as daemon:
        yield daemon
    assert "Traceback" not in daemon.log


def button(page, name):
    return page.locator("#board").get_by_role("button", name=name, exact=True)


def point(page, square):
    """Where black sees it."""
    box, number = page.locator("#board").bounding_box(), chess.parse_square(square)
    side = box["width"] / 8
    return box["x"] + (7.5 - number % 8) * side, box["y"] + (number // 8 + 0.5) * side


def next_action(client):
    while (entry := client.wait_for(notices.Recorded).entry).seat != 1:
        pass
    return entry.actions[0]


def test_chess_by_click_drag_and_keyboard(daemon, visit, stack):
    page, white = against_client(visit, daemon, stack, "chess")

    white.act("move", uci="h2h3")
    button(page, "black knight on g8").click()
    expect(button(page, "f6")).to_be_visible()
    button(page, "black pawn on e7").click()
    expect(button(page, "f6")).to_have_count(0)
    white.act("offer_draw")  # a new drawing does not undo the choice
    expect(button(page, "Decline")).to_be_visible()
    button(page, "e5").click()
    assert next_action(white).args == {"uci": "e7e5"}

    white.act("move", uci="h3h4")
    button(page, "black knight on g8").hover()
    page.mouse.down()
    page.mouse.move(*point(page, "f6"), steps=3)
    expect(button(page, "f6")).to_be_enabled()
    page.mouse.up()
    assert next_action(white).args == {"uci": "g8f6"}

    white.act("move", uci="h4h5")
    button(page, "black knight on f6").click()
    button(page, "e4").click()
    assert next_action(white).args == {"uci": "f6e4"}

    white.act("move", uci="h5h6")
    expect(button(page, "black pawn on a2")).to_be_visible()
    page.locator("#board").focus()
    for key in ("ArrowRight", "Enter", "Enter", "Escape", "Enter", "ArrowDown"):
        page.keyboard.press(key)
    expect(button(page, "Promote to a knight")).to_be_enabled()
    page.keyboard.press("Enter")
    assert next_action(white).args == {"uci": "a2a1n"}
    expect(page.locator("#moves")).to_contain_text(re.compile("e5.*Nf6.*Ne4.*a1=N", re.DOTALL))
    source = page.locator("#board image").first.get_attribute("href")
    assert page.evaluate("src => Object.assign(new Image(), { src }).decode()", source) is None


def test_a_bet_is_entered_and_the_table_has_the_players_names(daemon, visit, stack):
    page, client = against_client(visit, daemon, stack, "holdem")
    expect(page.locator("#board")).to_contain_text("Client: 990")
    client.act("call")
    button(page, "Raise").click()
    press(page, "Cancel")
    button(page, "Raise").click()
    amount = page.get_by_role("dialog").get_by_role("spinbutton")
    for chips in ("19", "75"):  # the first is too little, and is not sent
        amount.fill(chips)
        amount.press("Enter")
    assert next_action(client).args == {"chips": 75}
    expect(page.locator("#moves")).to_contain_text("raises by 75")


def test_a_hint_is_given_by_choosing_a_card(daemon, visit, stack):
    page, client = against_client(visit, daemon, stack, "hanabi")
    client.act("hint", to=1, about=client.look().view["hands"][1][0]["colour"])
    page.locator(".playable").get_by_role("button", name="Client, card 1").click()
    page.locator("#board").get_by_role("button", name=re.compile(r"Hint \d")).click()
    about = next_action(client).args["about"]
    assert client.look().view["hands"][0][0]["number"] == about
    expect(page.locator("#moves")).to_contain_text(f"tells Client about {about}")


def test_questions_are_answered_by_the_shapes_of_a_drawing(daemon, visit, stack):
    page, client = against_client(visit, daemon, stack, "harbour")
    client.act("play", card="pirate")
    button(page, "Bark").click()
    while client.wait_for(notices.Recorded).entry.seat != 1:
        pass
    client.act("end_turn")
    for label in "Play parrot", "Choose spice", "Buy pirate":
        page.locator(".playable").get_by_role("button", name=label).click()
    expect(page.locator("#moves")).to_contain_text("buys: pirate")
    seen = client.look().view["players"][1]
    assert (seen["played"], seen["discards"], seen["coins"]) == (["parrot", "spice"], ["pirate"], 0)


def test_a_shape_with_an_id_passes_through_the_points_between(daemon, visit):
    page = visit(f"{daemon.url}/play")
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 3600)
    page.evaluate("""async () => {
        const { Board } = await import("./static/board.js");
        window.root = document.createElementNS("http://www.w3.org/2000/svg", "svg");
        document.body.append(root);
        const board = new Board(root);
        for (const x of [0, 100]) {
            const shapes = [{ kind: "circle", x, y: 0, radius: 1, id: 0 }];
            const drawing = { width: 9, height: 9, left: x, top: 0, shapes, keys: {} };
            board.show(drawing, { colours: [], players: [] }, null);
        }
    }""")
    where = "[root.viewBox.baseVal.x, 100 + parseFloat(root.firstChild.style.translate)]"
    page.clock.run_for(100)
    frame, shape = page.evaluate(where)
    assert 30 < frame == pytest.approx(shape, abs=0.01)
    assert frame < 70
    page.clock.run_for(200)
    assert page.evaluate(where) == [100, 100]


def test_an_svg_export_holds_its_images(daemon, stack):
    match, _ = start_match(stack, daemon, "chess", "Ada", "Bo")
    root = etree.fromstring(request(f"{daemon.url}/api/matches/{match}/svg")[2])
    held = {b64decode(each.get("href").partition(",")[2]) for each in root.iter("{*}image")}
    assert (EXAMPLES / "chess/gameserver_chess/images/black_king.svg").read_bytes() in held
    assert (len(held), len(list(root.iter("{*}use")))) == (5, 6)


def test_only_a_games_own_images_are_served_and_they_run_no_script(daemon):
    status, headers, _ = request(f"{daemon.url}/images/chess/black_king.svg")
    assert (status, headers["Content-Type"]) == (200, "image/svg+xml")
    assert "sandbox" in headers["Content-Security-Policy"]
    for path in ("chess/..%2Frules.py", "chess/%00.png", "holdem/black_king.svg", "none/a.png"):
        assert daemon.fetch(f"/images/{path}")[0] == 404


def test_a_file_that_is_served_without_a_daemon_has_its_images(stack):
    record = record_of(Chess, [("move", {"uci": "g1f3"})])
    server = stack.enter_context(preview.server(record, {"chess": Rules(Chess)}.get, 0))
    Thread(target=server.serve_forever).start()
    stack.callback(server.shutdown)
    url = f"http://127.0.0.1:{server.server_port}"
    assert request(f"{url}/images/chess/white_pawn.svg")[0] == 200
    assert b'"Nf3"' in request(f"{url}/api/matches/file-/replay")[2]


def test_keys_are_named_buttons_and_a_timeout_has_words_and_a_number(daemon, visit, stack):
    first, second = greeted(stack, daemon, "A"), greeted(stack, daemon, "B")
    room = first.create_room("relay_race").room.id
    second.join(room)
    page = sit(visit(f"{daemon.url}/rooms/{room}"), "C")
    for client in first, second:
        client.do("ready")
    expect(page.locator("#keypad button")).to_have_text(["Trip (t)", "Hand over 0 true (Space)"])
    press(page, "Trip (t)")
    expect(page.locator("#board")).to_contain_text("(0,) of (0, 1) of 3")

    record = timed_out(RelayRace, 0, 1).record
    server = stack.enter_context(preview.server(record, {"relay_race": Rules(RelayRace)}.get, 0))
    Thread(target=server.serve_forever).start()
    stack.callback(server.shutdown)
    page.goto(f"http://127.0.0.1:{server.server_port}")
    rows = [f"{number}ran out of time: drops the baton1.0 s" for number in (1, 2)]
    expect(page.locator("#moves li")).to_have_text(rows)


def test_the_board_says_that_a_draw_is_offered_and_that_it_was_declined(daemon, visit, stack):
    page, white = against_client(visit, daemon, stack, "chess")
    board = page.locator("#board")
    button(page, "Offer a draw").click()
    expect(board).to_contain_text("Your offer of a draw stands")
    white.act("move", uci="h2h3")
    expect(board).to_contain_text("Client declined the draw")
    expect(page.locator("#moves")).to_contain_text("Client plays on, which declines the draw")
    white.act("offer_draw")
    expect(board).to_contain_text("Client offers a draw")
    expect_accessible_on_any_screen(page)
    button(page, "Decline").click()
    expect(board).to_contain_text("You declined the draw")
    button(page, "black pawn on e7").click()
    button(page, "e5").click()
    expect(page.locator("#moves")).to_contain_text("e5")
    white.act("move", uci="h3h4")
    expect(board).not_to_contain_text("declined")
