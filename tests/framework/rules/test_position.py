from gameserver.framework.rules.referee import Referee
from gameserver.protocol import Rules
from tests.support.games import Adding

OTHERS = {bool: True, int: 7, tuple: (7,), str: "other", list: ["other"]}


def test_a_copy_has_every_mark():
    position = Referee.waiting(Rules(Adding), Adding().options, "seed").position
    names = position.__getstate__().keys() | getattr(type(position), "__annotations__", {}).keys()
    for name in names:
        setattr(position, name, OTHERS.get(type(value := getattr(position, name)), value))
    twin = position.with_game(position.game)
    assert len(names) > 30
    assert [name for name in names if getattr(twin, name) != getattr(position, name)] == []
