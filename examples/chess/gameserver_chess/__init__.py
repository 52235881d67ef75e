"""Chess, on python-chess. That library is under the GPL: see README.md."""

from gameserver_chess.rules import Chess

__all__ = ["Chess"]
