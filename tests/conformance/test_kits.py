"""Each kit against its spec."""

import re
import subprocess
from pathlib import Path

import pytest

from gameserver.codecs.xmlbot.conformance.pitch import Pitch
from gameserver.framework.conformance import Cases, Kit, Rule
from gameserver.tools.conformance.kits import load_kit
from tests.support import needs
from tests.support.needs import ROOT

PROTOCOLS = ("superlab", "xmlbot", "gomokujson", "objectpackets", "native")
RULE_ROW = re.compile(r"^\| ([A-Z]+-\d+) \| ([ODX]) \|", re.MULTILINE)


@pytest.mark.parametrize("protocol", [*PROTOCOLS, "stdio"])
def test_kit_has_the_rules_and_marks_of_its_spec(protocol):
    spec = (ROOT / "docs" / "protocols" / f"{protocol}.md").read_text()
    assert [(rule.id, rule.mark) for rule in load_kit(protocol).rules] == RULE_ROW.findall(spec)


def test_the_only_rule_without_a_case_cannot_be_observed():
    kits = list(map(load_kit, PROTOCOLS))
    covered = {(case.rule, case.mark) for kit in kits for case in kit.cases_for(clients=False)}
    bare = [rule for kit in kits for rule in kit.rules if (rule, rule.mark) not in covered]
    assert [(rule.id, bool(rule.unobservable)) for rule in bare] == [("XB-17", True)]


@pytest.mark.parametrize("ident", ["XY-2.1", "XY-1", "XY-1.a"])
def test_a_case_id_must_build_on_a_known_rule(ident):
    with pytest.raises(ValueError, match="not a rule's id"):
        Cases([Rule("XY-1", "O", "A rule.")])(ident, "A title")


def test_two_cases_cannot_share_an_id():
    kit = load_kit("superlab")
    with pytest.raises(ValueError, match="same id"):
        Kit(rules=kit.rules, cases=[kit.cases[0]] * 2, wire=kit.wire)


def test_recorded_streams_are_what_a_jvm_writes(tmp_path):
    source, classes, streams = Path(__file__).with_name("Streams.java"), tmp_path, tmp_path / "out"
    streams.mkdir()
    compiler = [needs.program("javac"), "-d", classes, "-sourcepath", ROOT / "examples" / "java"]
    subprocess.run([*compiler, source], check=True)
    subprocess.run([needs.program("java"), "-cp", classes, "Streams", streams], check=True)
    shipped = ROOT / "codecs" / "objectpackets" / "conformance" / "streams"
    written, kept = ({p.name: p.read_bytes() for p in it.iterdir()} for it in (streams, shipped))
    assert written
    assert written == kept


def test_the_pitch_that_judges_clients_agrees_with_another_referee():
    for game in needs.shared_records("paper_soccer/games.jsonl"):
        pitch = Pitch(range(8))
        assert [pitch.why_illegal(turn) for turn in game["turns"]] == [None] * len(game["turns"])
        assert (pitch.is_over, list(pitch.ball)) == (True, game["ball"])
    for wrong in needs.shared_records("paper_soccer/illegal.jsonl"):
        pitch = Pitch(range(8))
        assert not any(map(pitch.why_illegal, wrong["before"]))
        assert pitch.why_illegal(wrong["turn"]), wrong
