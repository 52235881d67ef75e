"""Each case passes for the bots that `new bot` writes, and fails for one broken in its way."""

import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gameserver.codecs.stdio.conformance import KIT, StdioOptions
from gameserver.framework.conformance.runner import Verdict, run_case
from gameserver.framework.conformance.subjects import PipedClient
from gameserver.framework.conformance.trial import Bench, Trial
from tests.support import needs
from tests.support.contests import new_bot
from tests.support.daemon import run_cli
from tests.support.plugins import EXAMPLES

ANSWER = "        print(json.dumps(choose(message)), flush=True)"
CHOICE = 'random.choice(turn["legal"])'
READ = "    message = json.loads(line)"

FAULTS = {
    "SI-1.C1": ("json.dumps(choose(message))", "choose(message)"),
    "SI-2.C1": (CHOICE, '{"name": "step", "args": {"direction": 0}}'),
    "SI-2.C2": (CHOICE, f'{CHOICE} if turn["seat"] == 0 else None'),
    "SI-3.C1": (ANSWER, f'{ANSWER}\n    elif message["type"] == "end":\n        print("null")'),
    "SI-3.C2": (READ, f'{READ}\n    assert message["type"] != "weather"'),
    "SI-4.C1": (
        "in sys.stdin:",
        "in (p for d in iter(lambda: sys.stdin.buffer.read1(), b'') for p in d.splitlines()):",
    ),
    "SI-4.C2": ("in sys.stdin:", "in iter(lambda: sys.stdin.readline(65536), ''):"),
    "SI-5.C1": (ANSWER, f'        __import__("time").sleep(message["time_left"] + 0.2)\n{ANSWER}'),
    "SI-6.C1": (READ, f'{READ}\n    assert message["type"] != "refused"'),
    "SI-7.C1": (READ, f'{READ}\n    assert message["type"] != "end"'),
    "SI-8.C1": (ANSWER, f'{ANSWER}\n__import__("time").sleep(100)'),
    "SI-9.C1": (ANSWER, f'        print("thinking")\n{ANSWER}'),
}


def test_every_case_fails_for_a_bot_that_is_broken_in_its_way(tmp_path):
    new_bot(tmp_path, "bot", "--protocol", "stdio")
    source = (tmp_path / "bot" / "bot.py").read_text()

    def run(case):
        old, new = FAULTS[case.id]
        assert old in source
        subject = PipedClient([sys.executable, "-Suc", source.replace(old, new)])
        return run_case(case, Trial(Bench(subject, StdioOptions(move_time=0.1), 2)))

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(run, KIT.cases))

    assert [it.case.id for it in results if it.verdict is Verdict.PASSED] == []
    assert [it.reason for it in results if it.verdict is Verdict.ERROR] == []


@pytest.mark.parametrize(
    ("language", "game", "file"),
    [("python", "whist", "whist.py"), ("javascript", "light_cycles", "light_cycles.py")],
)
def test_a_new_bot_passes(tmp_path, language, game, file):
    new_bot(tmp_path, "bot", "--protocol", "stdio", "--language", language, "--game", game)
    program = sys.executable if language == "python" else needs.program("node")
    command = shlex.join([program, *map(str, (tmp_path / "bot").glob("bot.[pm]*"))])
    options = f"-ogame={game}", f"-orules={EXAMPLES / file}", "-omove_time=20"

    done = run_cli("conform", "stdio", "--run", command, "--strict", *options)

    assert done.returncode == 0, done.stdout + done.stderr
