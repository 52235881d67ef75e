"""Any game of turns as a PettingZoo environment. See `docs/training.md`."""

try:
    import pettingzoo as _pettingzoo  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "gameserver.pettingzoo needs an extra: pip install 'gameserver-framework[pettingzoo]'",
        name=error.name,
    ) from error

from gameserver.pettingzoo.environment import Environment, env

__all__ = ["Environment", "env"]
