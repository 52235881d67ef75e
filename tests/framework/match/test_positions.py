import json

import pytest

from gameserver import Action
from gameserver.framework.match import positions
from gameserver.framework.rules import snapshots
from gameserver.framework.rules.referee import Referee
from gameserver.protocol import Rules
from tests.support.scrambling import Scrambling


@pytest.mark.parametrize("has_foreign", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_the_patches_always_lead_to_the_whole_position(seed, has_foreign):
    referee = Referee.start(Rules(Scrambling), Scrambling().options, str(seed), 2)
    referee.game.has_foreign = has_foreign
    chain, stored = positions.Chain(), {}
    for step in range(80):
        entry = referee.play(referee.position.on_turn[0], [Action("scramble", {"way": 0})])
        patch = chain.after(entry, referee, [step, 0])
        stored = positions.followed(stored, patch)
        whole = json.loads(positions.as_text(positions.capture(referee, [step, 0])))
        assert len(snapshots.events_in(stored)) == len(referee.position.events)
        for key in (stored.keys() | whole.keys()) - {snapshots.EVENTS}:
            assert json.dumps(stored[key]) == json.dumps(whole[key])
