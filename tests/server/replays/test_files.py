import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Departed, Faulted
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.games.gomoku import Gomoku
from gameserver.games.paper_soccer import PaperSoccer
from gameserver.server.replays import files
from gameserver.server.replays.checking import BadFile
from gameserver.server.replays.replay import Replay
from tests.support.games import Adding, Dice
from tests.support.matches import FIVE_IN_A_ROW, HOSTILE, SEED, record_of, stones

GAMES = {game.name: Rules(game) for game in (Gomoku, PaperSoccer, Dice, Adding)}
WON = record_of(Gomoku, stones(FIVE_IN_A_ROW), names=("Zoë\u2028x", HOSTILE), size=9)

ORIGINAL = """<?xml version="1.0" encoding="windows-1250"?>
<message type="log" id="7">
  <name>Łucja</name> <name>Żaneta</name>
  <map width="4" height="4" goal="2"/>
  <begin>Żaneta</begin>
  <!-- kick-off -->
  <move time="0:01.50"><type>6</type></move>
  <error name="Łucja">Not that way.</error>
  <move time="0:04.00"><type> 6 </type></move>
  <move time="1:04.25"><type>6</type></move>
  <winner>Żaneta</winner>
</message>
"""


def save(record, kind):
    return files.write(Replay(record, GAMES[record.game]), kind).decode()


def read(text, encoding="utf-8", **options):
    return files.read(text.encode(encoding), GAMES.get, **options)


def refusal(text, encoding="utf-8"):
    with pytest.raises(BadFile) as raised:
        read(text, encoding)
    return str(raised.value)


def test_json_lines_keep_everything():
    assert read(save(WON, "jsonl")) == WON


@pytest.mark.parametrize(("reason", "lost"), [(Reason.RESIGNED, 0), (Reason.TIMEOUT, 6000)])
def test_an_xml_log_keeps_the_moves_times_errors_options_and_result(reason, lost):
    record = record_of(Gomoku, stones(FIVE_IN_A_ROW[:3]), size=9, exactly_five=True)
    entries = (*record.entries, Faulted(3000, 1, "a < b"), Departed(9000, 1, reason, ms=lost))
    record = replace(record, entries=entries, outcome=Outcome(reason, 0))
    back = read(save(record, "xml"))
    assert (back.entries, back.options, back.outcome) == (entries, record.options, record.outcome)


def test_players_of_one_name_are_told_apart_in_an_xml_log():
    back = read(save(record_of(Gomoku, stones(FIVE_IN_A_ROW), names=("Al", "Al")), "xml"))
    assert (back.names, back.outcome.winner) == (["Al", "Al (2)"], 0)


def test_a_log_in_the_originals_form_is_paper_soccer():
    record = read(ORIGINAL, "cp1250")
    assert (record.names, record.verdict) == (["Żaneta", "Łucja"], "Żaneta won (goal)")
    assert [getattr(entry, "ms", None) for entry in record.entries] == [1500, None, 2500, 60250]


def test_a_log_that_does_not_name_its_game_is_told_it():
    bare = save(WON, "xml").replace(' game="gomoku"', "").replace(" options=", " x=")
    assert "does not fit paper_soccer" in refusal(bare)
    assert read(bare, game="gomoku").options == WON.options


@pytest.mark.parametrize("kind", ["jsonl", "xml"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(kind, encoding):
    text = save(WON, kind)
    assert read("\r\n" + text.replace("\n", " \r\n\r\n"), encoding) == read(text)


@pytest.mark.parametrize("kind", ["jsonl", "xml"])
def test_a_file_cut_anywhere_is_refused_with_a_line(kind):
    data = save(WON, kind).encode().rstrip()
    for length in range(1, len(data), 7):
        with pytest.raises(BadFile, match=r"[Ll]ine \d+"):
            files.read(data[:length], GAMES.get)


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("jsonl", '"x":1,"y":1', '"x":0,"y":0', "Line 5, move 4 (place 0, 0) is illegal: There is"),
        ("jsonl", '"at":2000,"seat":1', '"at":2000,"seat":0', "move 2 (place 0, 1) is illegal"),
        ("jsonl", '"at":2000,"seat":1', '"at":2000,"seat":5', "Line 3: no player has seat 5"),
        ("jsonl", '"at":2000', '"at":"soon"', 'Line 3: the field "at" has a value that'),
        ("jsonl", '"at":2000,', "", 'Line 3: the field "at" is missing.'),
        ("jsonl", '"ms":200,', '"ms":-5000,', "Line 3: a time cannot be below 0."),
        ("jsonl", '"winner":0', '"winner":1', "(seat 1) as the winner, with the results [win"),
        ("jsonl", '"winner":0', '"winner":2', "no player has seat 2"),
        ("jsonl", '"x":4,"y":0', '"x":8,"y":8', "stop short of the stated result"),
        ("jsonl", '"version":2', '"version":4', "Line 1: the format is version 4"),
        ("jsonl", '"on_turn":[0]', '"on_turn":[2]', "seats do not fit"),
        ("jsonl", '"width":9', '"width":"wide"', "Line 1: the opening position or its"),
        ("jsonl", '{"kind":"end"', '{"kind":"ticked","at":1}\n{"kind":"end"', "match is over"),
        ("xml", "<type>1</type><type>1<", "<type>0</type><type>0<", "Line 9, move 4 is illegal"),
        ("xml", "<type>3</type><type>1<", "<type>3</type><type>x<", "Line 13: <type> must hold"),
        ("xml", "<type>4</type>", "", "Line 14, move 9 is illegal: Each step takes 2"),
        ("xml", "<type>4</type>", "<type>8</type>", "stop short"),
        ("xml", 'time="0:02.00"', 'time="two"', "Line 7, move 2: the time 'two'"),
        ("xml", "<winner>Zo", "<winner>Xo", "not one of the players"),
        ("xml", 'type="log"', 'type="games"', 'expected <message type="log">'),
        ("xml", "<message", '<!DOCTYPE m [<!ENTITY e "x">]><message', "DOCTYPE"),
        ("xml", 'game="gomoku"', 'game="chess"', "chess are not installed"),
    ],
)
def test_a_wrong_file_is_told_what_is_wrong_and_where(kind, old, new, message):
    text = save(WON, kind)
    assert old in text
    assert message in refusal(text.replace(old, new, 1))


def test_a_log_says_that_it_leaves_out_half_a_turn():
    record = record_of(PaperSoccer, [("step", {"direction": d}) for d in (0, 2, 5)])
    text = save(record, "xml")
    assert text.endswith("<!-- A log holds only whole turns. The last began with: 5 -->\n")
    assert len(read(text).entries) == 2


def test_what_is_no_match_is_refused():
    assert refusal(" \n") == "The file is empty."
    assert "is a picture" in refusal(save(WON, "svg"))
    assert "neither" in refusal("name,score\n")
    assert "Line 12 follows" in refusal(save(WON, "jsonl") * 2)
    assert "Line 1 is not UTF-8" in refusal(save(WON, "jsonl").replace("\u2028", ""), "cp1252")
    assert "MiB at most" in refusal(" " * (files.MAX_BYTES + 1))


def test_a_running_match_is_saved_without_its_secrets_and_reads_unchecked():
    record = record_of(Dice, [("roll", {"wish": 5})], names="ABC")
    text = save(record, "jsonl")
    for secret in SEED, "wish", str(record.opening.state["rolls"][0][0]):
        assert secret not in text
    assert "still secret" in Replay(read(text), GAMES["dice"]).problem(0)
    with pytest.raises(BadFile, match="cannot hold dice"):
        save(record, "xml")


@pytest.mark.parametrize("kind", ["jsonl", "xml"])
def test_a_running_match_with_nothing_to_hide_can_still_be_checked(kind):
    record = record_of(Gomoku, stones(FIVE_IN_A_ROW[:4]))
    text = save(record, kind)
    assert SEED not in text
    back = read(text)
    assert (back.outcome, back.opening.state) == (None, record.opening.state)


def test_a_match_of_rules_that_are_gone_still_reads():
    assert files.read(save(WON, "jsonl").encode(), {}.get) == WON


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@given(st.data())
def test_any_value_anywhere_gives_a_match_that_can_be_shown_or_one_line(data):
    lines = [json.loads(line) for line in save(WON, "jsonl").split("\n")[:-1]]
    holder, key = lines, data.draw(st.sampled_from([0, 1, 9, 10]))
    while isinstance(value := holder[key], dict | list) and value and data.draw(st.integers(0, 4)):
        keys = list(value) if isinstance(value, dict) else range(len(value))
        holder, key = value, data.draw(st.sampled_from(keys))
    holder[key] = data.draw(JSON)
    try:
        record = read("\n".join(map(json.dumps, lines)))
    except BadFile as error:
        said = str(error)
    else:
        said = Replay(record, GAMES.get(record.game)).describe(0)["verdict"]
    assert 0 < len(said) < 500
