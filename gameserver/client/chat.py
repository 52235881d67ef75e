"""Joins the chat in a scene to the chat that the client has heard."""

from collections.abc import Iterable, Sequence

from gameserver.codecs.native.notices import Chat, ChatLine


def new_lines(known: Iterable[ChatLine], shown: Sequence[ChatLine]) -> list[Chat]:
    """A scene has only the latest lines, and none of a deleted account."""
    speakers = {line.player.id for line in shown}
    old = [(line.player.id, line.text) for line in known if line.player.id in speakers]
    new = [(line.player.id, line.text) for line in shown]
    shared = min(len(old), len(new))
    while shared and old[-shared:] != new[:shared]:
        shared -= 1
    return [Chat(player=line.player, text=line.text) for line in shown[shared:]]
