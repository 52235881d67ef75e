"""Declares the protocol."""

from gameserver.codecs.gomokujson.login import LoginPage
from gameserver.codecs.gomokujson.settings import GomokuJsonSettings
from gameserver.protocol import Policy, Rules, Traits, WireProtocol, why_not_a_duel


def why_not(rules: Rules) -> str | None:
    if why := why_not_a_duel(rules):
        return why
    assert rules.only_action is not None
    if rules.grid is None or set(rules.only_action.parameters) != {"x", "y"}:
        return "the protocol needs a Grid, and an action whose arguments are x and y"
    return None


PROTOCOL = WireProtocol(
    name="gomokujson",
    adapter=LoginPage,
    why_not=why_not,
    policy=Policy.READY_UP,
    traits=Traits(
        always_ready=False,
        undoes=True,
        reconnects=True,
        resumes=True,
        sees_state=True,
        hears_lobby=True,
    ),
    settings=GomokuJsonSettings,
    game="gomoku",
    port=8403,
    scheme="ws",
)
